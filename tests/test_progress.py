import io
from types import SimpleNamespace

import pytest

from calibayes import progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


def test_plain_lines_give_the_time_left_at_the_rate_of_this_run(clock, capsys):
    with progress.Progress("fitting", total=200, done=40) as work:
        for clock.now in (6, 12, 18):
            work.advance(10)
        work.skip(100)
        clock.now = 24
        work.advance(10)
    assert capsys.readouterr() == ("", "fitting: 30%, 0:01:24 left\nfitting: 80%, 0:00:12 left\n")


@pytest.mark.parametrize("delay", [0, 1000])
def test_a_terminal_gets_a_bar_once_the_work_proves_long(monkeypatch, delay):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(progress, "_BAR_DELAY_SECONDS", delay)
    with progress.Progress("fitting", total=4, done=1) as work:
        work.advance()
    assert ("\rfitting:  25% |" in terminal.getvalue()) == (delay == 0)
    assert "\n" not in terminal.getvalue()
