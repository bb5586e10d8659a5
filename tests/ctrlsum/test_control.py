import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import Request, choose_entities, focus, mentions
from ctrlsum.control.entity import names, run_up
from ctrlsum.control.passages import best, centrality

ARTICLE = "Ann Lee opened the fair. It rained. Few came. The stalls shut. Bo Tran sold out. Lee thanked Tran."


def test_focus_reaches_an_entity_however_late_it_comes():
    article = "Nothing much happened here. " * 1000 + "Bo Tran sold out. He went home."
    assert focus(article, ["Bo Tran"]) == "Bo Tran sold out. He went home."
    assert focus(ARTICLE, ["Nobody"]) == ""


def test_entities_are_important_only_if_the_lead_names_them():
    chosen = choose_entities(ARTICLE, ["Ann Lee", "Lee", "Bo Tran", "Tran"])
    assert chosen == {"important": "Ann Lee", "unimportant": "Bo Tran"}
    assert choose_entities(ARTICLE, []) == {}


@given(st.text(max_size=12).filter(str.strip))
def test_any_entity_is_found_where_it_stands(entity):
    assert mentions(f"They met {entity} today.", entity)


def test_a_forced_opening_is_the_shortest_way_to_the_entity():
    text = "The long day ended well for Bo Tran. Result: a win for Bo Tran, they said."
    assert (run_up(text, "Bo Tran"), run_up(text, "Lee")) == ("A win for Bo Tran", "")


@pytest.mark.parametrize(
    ("control", "value"), [("size", "1"), ("length", "5"), ("entity", " ; "), ("none", "x")]
)
def test_a_request_that_makes_no_sense_is_refused(control, value):
    with pytest.raises(ValueError):
        Request(ARTICLE, control, value)


@given(
    st.lists(st.text("ab ", min_size=1, max_size=20).filter(str.strip), min_size=1, max_size=10),
    st.integers(1, 20),
)
def test_the_best_sentences_fit_their_budget_and_hold_the_very_best(texts, words):
    chosen = best(texts, range(len(texts)), words)
    assert texts[-1] in chosen and len(chosen.split()) <= max(words, len(texts[-1].split()))


def test_the_sentence_most_like_the_others_is_central():
    scores = centrality(
        ["Floods took the bridge.", "Floods hit the bridge and the school.", "The school shut.", "Yes."]
    )
    assert (scores.argmax(), scores.argmin()) == (1, 3)


def test_names_are_guessed_from_capitals_that_no_sentence_start_explains():
    text = "Floods hit Kestwick. The Red Cross came. Mayor O'Neil-Ray thanked the mayor of Brayle's port."
    assert names(text) == ["Kestwick", "Red Cross", "O'Neil-Ray", "Brayle"]
