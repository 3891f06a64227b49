from pathlib import Path

import pytest

from calibayes.book import parameters, sources
from calibayes.errors import InputError


def coin(*options, profile="paper", file=None):
    notebooks = {name: sources.read(name) for name in sources.chapters()}
    layers = [parameters.from_file(file) if file else {}, parameters.from_options(options)]
    return parameters.resolve(notebooks, profile, layers)["demo/coin"]


@pytest.mark.parametrize(
    ("option", "name", "value"),
    [
        ("coin.chances=[1e-3, 0.5]", "chances", [0.001, 0.5]),
        ("demo/coin.replications=1e3", "replications", 1000),
        ("demo.coin.replications=10_000", "replications", 10_000),
        ("demo.seed=0", "seed", 0),
        ("seed = 7", "seed", 7),
    ],
)
def test_values_get_their_declared_type(book, option, name, value):
    assert repr(coin(option)[name]) == repr(value)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("coin.replications=2.5", "fractional"),
        ("coin.replications=0", "greater than or equal to 1"),
        ("coin.replications=true", "should be a number"),
        ("coin.replications=1e30", "cannot be"),
        ("coin.chances=[.nan]", "cannot be"),
        ("coin.chances=[]", "at least one value"),
        ("coin.chances=0.5", r"valid list.*default is \[0.5\]"),
        ("coin.chances=[0.5", "Cannot read"),
        ("coin.sed=1", "Did you mean seed"),
        ("algebra.seed=1", "demo/algebra has no parameter"),
        ("demo/con.seed=1", "Did you mean demo/coin"),
        ("seed", "NAME=VALUE"),
    ],
)
def test_bad_values_are_refused(book, option, message):
    with pytest.raises(InputError, match=message):
        coin(option)


def test_precedence(book, tmp_path):
    file = tmp_path / "p.yml"
    file.write_text("demo/coin:\n  replications: 7\nreplications: 8\nseed: 3\n")
    assert coin()["replications"] == 2000
    assert coin(profile="quick")["replications"] == 500
    assert coin(profile="quick", file=file) == {"replications": 7, "seed": 3, "chances": [0.5]}
    assert coin("replications=9", file=file)["replications"] == 9
    with pytest.raises(InputError, match="No profile"):
        coin(profile="fast")


@pytest.mark.parametrize("profile", parameters.PROFILES)
def test_the_real_books_profiles_are_valid(profile):
    values = parameters.resolve({name: sources.read(name) for name in sources.chapters()}, profile, [])
    assert values["pareto/coverage"]["replications"] == 10_000 or profile != "paper"
    assert [
        name for name, chosen in values.items() if "replications" in chosen and "seed" not in chosen
    ] == []


def test_a_parameter_file_of_the_first_release_is_accepted_whole():
    stored = parameters.from_file(Path(__file__).parent / "fixtures" / "format-1.yml")
    values = parameters.resolve({name: sources.read(name) for name in sources.chapters()}, "paper", [stored])
    assert len(stored) > 100
    assert {key: values[key.split(".")[0]][key.split(".")[1]] for key in stored} == stored
