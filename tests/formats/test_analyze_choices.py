"""`sumlab analyze --a --b --winner`."""

import json

import pytest
from django.core.management import CommandError

from tests.formats.test_analyze_command import run
from tests.samples import write_csv
from tests.shared import shared_file

FLAGS = ("--item", "item", "--rater", "rater", "--a", "a", "--b", "b", "--winner", "winner", "--json")


def table(folder, rows):
    body = [[number, f"r{number % 3}", *row] for number, row in enumerate(rows)]
    return write_csv(folder / "choices.csv", [["item", "rater", "a", "b", "winner"], *body])


def record(path, *more):
    (pair,) = json.loads(run(path, *FLAGS, *more))["pairs"]
    return pair["a"], pair["wins_a"], pair["wins_b"], pair["ties"]


def test_the_public_preferences_are_a_draw():
    path = shared_file("ratings/preferences.csv")
    assert record(path) == ("writer", 243, 239, 117)
    data = json.loads(run(path, *FLAGS))
    assert "were a draw" in data["sentence"] and data["pairs"][0]["p_panel"] > 0.5
    assert data["systems"]["writer"]["strength"] == pytest.approx(0.0067, abs=1e-4)


def test_ties_names_and_orders_are_read_as_people_type_them(tmp_path):
    rows = [["Ours", "base", tie] for tie in ("tie", "Tie", " TIE ", "draw", "Equal", "tie (bothbad)", "=")]
    rows += [
        ["base", "ours", "OURS"],
        ["ours ", "Base", "ours"],
        ["base", "Ours", "B"],
        ["base", "Ours", "left"],
    ]
    rows += [["Ours", "base", ""], ["Ours", "base", "N/A"], ["Ours", "ours", "Ours"]]
    assert record(table(tmp_path, rows)) == ("Ours", 3, 1, 7)


def test_a_systems_name_comes_before_a_side_or_a_tie(tmp_path):
    assert record(table(tmp_path, [["B", "A", "A"], ["A", "B", "A"]])) == ("A", 2, 0, 0)
    assert record(table(tmp_path, [["x", "Draw", "draw"], ["x", "Draw", "tie"]])) == ("Draw", 1, 0, 1)
    with pytest.raises(CommandError, match=r"row 3.*the winner 'A' is neither 'B', 'C' nor a tie"):
        run(table(tmp_path, [["A", "B", "A"], ["B", "C", "A"]]), *FLAGS)


def test_numbers_for_sides_must_be_explained(tmp_path):
    path = table(tmp_path, [["x", "y", 1], ["x", "y", 1], ["x", "y", -1], ["x", "y", 0]])
    with pytest.raises(CommandError, match="--recode"):
        run(path, *FLAGS)
    assert record(path, "--recode", "1=a", "0=tie", "--recode=-1=b") == ("x", 2, 1, 1)


def test_criteria_are_never_pooled_unasked(tmp_path):
    rows = [
        [k, "r", aspect, "x", "y", won] for k in range(3) for aspect, won in (("Tone", "x"), ("Truth", "y"))
    ]
    path = write_csv(tmp_path / "two.csv", [["item", "rater", "aspect", "a", "b", "winner"], *rows])
    with pytest.raises(CommandError, match="mixes criteria"):
        run(path, *FLAGS)
    criteria = json.loads(run(path, *FLAGS, "--criterion", "aspect"))["criteria"]
    assert {name: next(iter(each["systems"])) for name, each in criteria.items()} == {
        "Tone": "x",
        "Truth": "y",
    }


@pytest.mark.parametrize("flags", [("--score", "winner"), ("--test", "welch"), ("--length-a", "item")])
def test_options_that_do_not_fit_are_refused(tmp_path, flags):
    with pytest.raises(CommandError, match=r"for scores|Give both"):
        run(table(tmp_path, [["x", "y", "x"]]), *FLAGS, *flags)
