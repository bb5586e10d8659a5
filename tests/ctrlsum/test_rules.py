"""The checks that need no model."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.checks import fingerprints, live_marks
from ctrlsum.text import sentences
from tests.ctrlsum.stories import ARTICLE, ON_MONEY, ON_WEATHER

LONG_SENTENCES = sentences(ARTICLE)[:-1]


def marked(summary, article=ARTICLE):
    return [summary[span.start : span.end] for span in live_marks(summary, article)[1]]


def test_own_words_are_counted_and_not_marked():
    assert live_marks(ON_WEATHER, ARTICLE) == live_marks(ON_MONEY, ARTICLE) == (3, [])
    assert live_marks("", ARTICLE) == (0, [])
    assert live_marks(ON_MONEY, "") == (3, [])


@pytest.mark.parametrize("sentence", sentences(ARTICLE))
def test_a_copied_sentence_is_marked_whatever_its_case(sentence):
    assert marked(f"😀 {ON_WEATHER} {sentence.upper()} {ON_MONEY}") == [sentence.upper()[:-1]]


@given(
    st.sampled_from(LONG_SENTENCES),
    st.sets(st.integers(1, 12), max_size=2),
    st.sampled_from(["", "big", "+"]),
)
def test_two_edits_do_not_hide_a_copy(sentence, places, edit):
    edited = [
        (f"{w} big" if edit == "+" else edit) if i in places else w for i, w in enumerate(sentence.split())
    ]
    assert len(marked(f"{ON_WEATHER} {' '.join(edited)}")) == 1


def test_a_copy_inside_a_longer_sentence_and_a_lifted_clause_are_marked():
    sentence = LONG_SENTENCES[4][:-1]
    assert marked(
        f"We hear from those who ought to know that {sentence} or so they would have us think."
    ) == [sentence]
    assert marked("The river rose above the old stone bridge.") == [
        "The river rose above the old stone bridge"
    ]


def test_a_shared_name_or_short_phrase_is_no_copy():
    assert marked("Forecasters at the National Weather Office were busy all day. Heavy rain fell.") == []


@given(st.text("ab .\n"), st.text("ab .\n"))
def test_marks_are_ordered_and_inside_the_summary(summary, article):
    edges = [edge for span in live_marks(summary, summary + article)[1] for edge in (span.start, span.end)]
    assert [0, *edges, len(summary)] == sorted([0, *edges, len(summary)])


def test_near_identical_texts_share_a_fingerprint():
    keys = set(fingerprints(ON_WEATHER))
    assert keys & set(fingerprints(ON_WEATHER.upper().replace("LONG", "whole")))
    assert not keys & set(fingerprints(ON_MONEY))
    assert fingerprints(" . ") == []


def test_fingerprints_never_change():
    assert fingerprints("The river rose above the bridge.")[0] == -673402257411390807


@given(st.text())
def test_fingerprints_fit_a_database_integer(text):
    assert all(-(2**62) <= key < 2**62 for key in fingerprints(text))


def test_the_light_packages_load_no_model_library():
    code = "import sys, ctrlsum.checks, ctrlsum.topics;"
    code += "print({'torch', 'transformers', 'gensim'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
