"""A study's design as a file, and the plan of an existing study."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.actions import studies
from annotate.designs import PRESETS, Criterion, Exercise, Page, rules
from annotate.designs.design import CUSTOM
from annotate.designs.plan import ListedItem, StudyPlan
from annotate.errors import Refused
from annotate.formats.design_file import MAX_CHARACTERS, read_design, write_design
from annotate.queries.plans import design_file, plan_from_file, plan_of
from annotate.queries.sampling import sampling
from tests import build, samples

BY_HAND = """
name = "Mine"
systems = ["alpha", "beta"]

[[screens]]

[[screens.criteria]]
name = "Clarity"
question = "Is it clear?"
anchors = ["No", "Partly", "Yes"]

[[screens.gold]]
source = "It rained."
summaries = ["It rained.", "Rained it."]
answers = { Clarity = [3, [1, 2]] }
"""


def stored(design):
    pages = [
        replace(page, criteria=tuple(each.spelled_out() for each in page.criteria)) for page in design.pages
    ]
    return json.dumps(replace(design, pages=tuple(pages)).to_json(), sort_keys=True)


def contents(study):
    rows = study.items.order_by("number", "candidates")
    fields = ("article__key", "value", "use_reference", "candidates__system", "candidates__text")
    return list(rows.values_list(*fields)), stored(study.design), sampling(study)


@pytest.mark.parametrize("key", PRESETS)
def test_every_preset_comes_back_from_its_file(key):
    plan, _ = read_design(write_design(StudyPlan("S", PRESETS[key])))
    assert stored(plan.design) == stored(PRESETS[key])


@pytest.mark.parametrize(
    "options",
    [
        {"seed": 3, "long_source": 50, "screens_per_rater": 7, "raters_per_item": 2, "check_every": 4},
        {"practice": False, "normalise": True},
        {
            "item_list": (
                ListedItem(samples.ARTICLES[1]["id"]),
                ListedItem(samples.ARTICLES[3]["id"], "entity"),
            )
        },
    ],
)
def test_a_studys_file_makes_the_same_study(tmp_path, options):
    corpus = build.study(tmp_path, items=8).corpus
    plan = StudyPlan("S", PRESETS["control"], ["beta", "alpha"], 2, **options)
    study = studies.create_study(corpus, plan)
    assert plan_of(study) == plan
    again = studies.create_study(corpus, plan_from_file(corpus, design_file(study)))
    assert contents(again) == contents(study)
    assert design_file(again) == design_file(study)


def test_a_file_keeps_a_narrower_population(tmp_path):
    corpus = build.study(tmp_path, items=8).corpus
    among = frozenset(corpus.articles.order_by("pk").values_list("pk", flat=True)[:3])
    study = studies.create_study(corpus, StudyPlan("S", PRESETS["control"], ["alpha"], articles=among))
    assert plan_from_file(corpus, design_file(study)).articles == among


def test_a_preset_and_a_name_are_enough(tmp_path):
    corpus = build.study(tmp_path).corpus
    plan = plan_from_file(corpus, 'name = "S"\n[rubric]\npreset = "factual"')
    assert plan == StudyPlan("S", PRESETS["factual"], ["alpha", "beta"])


def test_a_right_answer_is_one_number_or_a_range():
    (page,) = read_design(BY_HAND)[0].design.pages
    assert page.gold[0].answers == {"1-1": (3, 3), "1-2": (1, 2)}


def test_an_edited_preset_does_not_pass_for_the_preset():
    text = write_design(StudyPlan("S", PRESETS["quality"])).replace("Flawless", "Perfect")
    assert read_design(text)[0].design.name == "Summary quality (edited)"


ANY_TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20) | st.text(
    "\"'\\\n\r #\x1b", max_size=12
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(ANY_TEXT, ANY_TEXT)
def test_any_text_comes_back_as_it_was(first, second):
    criterion = Criterion(f"a{first}z", f"q{second}", anchors=(first, second))
    exercise = Exercise(f"{first}s", (f"t{second}",), {"1-1": (1, 2)}, second, "topic", first)
    page = Page((criterion,)).with_exercises([exercise] * 2, [exercise])
    design = replace(CUSTOM, pages=(page,), guidelines=first, instructions=second)
    plan = StudyPlan(f"n{first}", design, [second], item_list=(ListedItem(f"a{first}", "", second),))
    assert read_design(write_design(plan))[0] == plan


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Mine"', "Mine", r"mine.toml: It is not valid TOML: .*line 2"),
        ("systems =", "sytems =", "sytems: There is no such key. Did you mean 'systems'"),
        ("[[screens]]", "[[screens]]\nseed = 1", "screens 1, seed: This key belongs elsewhere"),
        ('"beta"', '"gamma"', "no system named “gamma”. Choose from: alpha; beta"),
        ('"beta"', '"alpha"', "listed twice"),
        ('question = "Is it clear?"', "", "screens 1, criteria 1, question: This key is missing"),
        ("systems =", "items = 0\nsystems =", "items: .* greater than or equal to 1"),
        ("systems =", "items = 2\nitem_list = ['a']\nsystems =", "either 'items'"),
        ("anchors =", 'kind = "stars"\nanchors =', "no kind of question named 'stars'. Choose from: ordinal"),
        ("anchors =", 'kind = "binary"\nanchors =', "“Clarity”: .* has no anchors"),
        ("anchors =", "settings = { ties = true }\nanchors =", "no setting 'ties'"),
        ('"No", "Partly", ', "", "2 to 10 anchors"),
        ("[3, [1, 2]]", "[4, 1]", "gold item 1: Clarity of summary 1: .* from 1 to 3"),
        ("[3, [1, 2]]", "[3, [2, 1]]", "lowest right answer must come before"),
        ("[3, [1, 2]]", "[true, 1]", "from 1 to 3"),
        ("[3, [1, 2]]", "3", "a list of 2 answers"),
        ("{ Clarity", "{ Fluency", "It answers “Fluency”, but this screen asks: Clarity"),
        ('source = "It rained."', "", "shows the source"),
        ("Mine", r"\u0000", "null character"),
        ("[[screens]]", "[rubric]\npreset = 'pilot'\n[[screens]]", "Review page"),
        pytest.param("[3, [1, 2]]", "[" * 5000, "nested too deeply|not valid TOML", id="deep"),
        pytest.param("Mine", "x" * MAX_CHARACTERS, "at most 2,000,000 characters", id="long"),
        pytest.param("Is it clear?", "x" * (rules.MAX_QUESTION + 1), "at most 500", id="long question"),
    ],
)
def test_a_slip_in_a_file_is_named(tmp_path, old, new, message):
    corpus = build.study(tmp_path).corpus
    with pytest.raises(Refused, match=message):
        plan_from_file(corpus, BY_HAND.replace(old, new), "mine.toml")


def test_the_manuals_example_is_a_design():
    manual = Path(__file__).parents[2].joinpath("docs/rubrics.md").read_text("utf-8")
    plan, _ = read_design(manual.split("```toml")[1].split("```")[0])
    assert plan.design.pages[0].gold[0].answers == {"1-1": (2, 3), "1-2": (1, 1)}
