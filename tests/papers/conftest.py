import pytest

from calibayes.book import Chapter


@pytest.fixture
def answer_of(run_chapter, monkeypatch):
    """The answer that a chapter gives under some parameters."""
    answers = []
    monkeypatch.setattr(Chapter, "answer", lambda _, text: answers.append(text))

    def run(chapter, **settings):
        run_chapter(chapter, **settings)
        return answers.pop()

    return run
