"""Far from its defaults a chapter still runs, and shows no nan, no placeholder and no empty figure."""

import re
from pathlib import Path

import pytest

from calibayes.book import chapter as machinery
from calibayes.book import parameters, sources
from calibayes.display import html

SETTINGS = {}
for file in sorted(Path(__file__).parent.glob("settings/*.yml")):
    for name, settings in sources.read_yaml(file).items():
        SETTINGS.setdefault(name, []).extend(settings)


def test_every_chapter_with_parameters_has_two_settings():
    wanted = [name for name in sources.chapters() if parameters.declared(name, sources.read(name))]
    assert [name for name in wanted if len(SETTINGS.get(name, ())) < 2] == []


def is_empty(axes):
    lines = [line for line in axes.lines if len(line.get_xydata())]
    sets = [item for item in axes.collections if len(item.get_paths()) and len(item.get_offsets())]
    return axes.axison and axes.get_visible() and not (lines or sets or axes.patches or axes.images)


@pytest.mark.parametrize(
    ("chapter", "number"), [(name, number) for name, each in SETTINGS.items() for number in range(len(each))]
)
def test_far_from_the_defaults(run_chapter, monkeypatch, chapter, number):
    texts, empty = [], []

    def draw(figure, file, alt):
        empty.extend(file for axes in figure.axes if is_empty(axes))
        texts.append(alt)
        return ""

    monkeypatch.setattr(html, "image", draw)
    monkeypatch.setattr(machinery, "_display", lambda bundle, *_, **record: texts.extend(bundle.values()))
    run_chapter(chapter, **SETTINGS[chapter][number])
    assert texts and empty == []
    assert re.findall(r".{0,40}(?:\bnan\b|\binf%|\{\{ |np\.float).{0,40}", "\n".join(texts)) == []
