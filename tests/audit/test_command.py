import json
import re

import pandas as pd
import pytest

from calibayes.analysis.audit import Request, run
from calibayes.book import sources
from calibayes.errors import InputError

START = """\
from calibayes import audit

def simulate(rng, **setting):
    return rng.random(), 0

def covering(share):
    return lambda u, level: (-1, 1) if u < share else (1, 2)

"""


@pytest.fixture
def study(tmp_path):
    def write(ending):
        (tmp_path / "study.py").write_text(START + ending, encoding="utf-8")
        return str(tmp_path / "study.py")

    return write


@pytest.mark.parametrize(
    ("share", "allow", "status"),
    [(0.95, (), 0), (0.8, ("too wide",), 3), (1, (), 3), (1, ("too wide",), 0), (0.935, (), 4)],
)
def test_the_exit_status_follows_the_verdicts(study, share, allow, status):
    file = study(f"result = audit.coverage(simulate, covering({share}), rng=1)")
    assert run(Request(file, allow)).facts == {"passed": status == 0, "exit_status": status}


def test_all_three_audits_reach_every_output(study, calibayes, tmp_path):
    (tmp_path / "beside.py").write_text("def draws(u, rng): return rng.normal(3, 1, 20)")
    file = study("""
from beside import draws
print("chatter")
name = "<script>$a_$</script> " + "long " * 30
if __name__ == "__main__":
    grid = audit.coverage(simulate, {name: covering(1), "none": lambda u, level: 1 / 0},
                          {"n": range(30)}, replications=20, rng=1)
    more = [audit.ranks(simulate, draws, replications=50, rng=1)]
    worst = same = audit.worst_case(simulate, covering(0.5), {"x": (1, 9)}, budget=100, rng=1)
""")
    done = calibayes("audit", file, "--json", "--out", "a.csv", "--report", "a.html", "--jobs", 2, fails=True)
    assert (done.returncode, done.stderr) == (3, "chatter\n")
    found, written = json.loads(done.stdout), pd.read_csv(tmp_path / "a.csv")
    assert written["audit"].value_counts().to_dict() == {"grid": 60, "more[0]": 1, "worst": 1}
    assert [row["verdict"] for row in found["rows"]] == written["verdict"].tolist()
    assert "ZeroDivisionError" in found["cautions"][0]
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert page.count("<img") == 3
    assert "the 40 worst of 60 rows" in page
    assert "<script>$" not in page


def test_a_passing_study_succeeds(study, calibayes):
    file = study("result = audit.coverage(simulate, {'mine': covering(1)}, rng=1)")
    assert "mine is too wide" in calibayes("audit", file, "--allow", "too-wide").stdout


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("", "leaves no audit"),
        ("x = y", "study.py, line 9: NameError"),
        ("x = (", "SyntaxError.*line 9"),
        ("raise SystemExit(0)", "line 9: SystemExit"),
        ("audit.coverage(simulate, covering(1), level=95)", "line 9: the level must"),
        (
            "def broken(rng):\n    return 1 / 0\naudit.coverage(broken, covering(1))",
            "line 10: simulate failed",
        ),
    ],
)
def test_a_broken_study_gives_one_line(study, ending, message):
    with pytest.raises(InputError, match=message) as caught:
        run(Request(study(ending)))
    assert "\n" not in str(caught.value)


def test_the_manuals_pytest_example_passes():
    page = (sources.root() / "book" / "manual" / "audit.md").read_text(encoding="utf-8")
    first, *_, last = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    variables = {}
    exec(first + last, variables)
    variables["test_wald_is_calibrated_in_large_samples"]()
