"""The checks that need no model."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.checks import fingerprints, live_marks
from ctrlsum.checks.spans import blanked, outside
from ctrlsum.text import Span, sentences
from tests.ctrlsum.stories import ARTICLE, ON_MONEY, ON_WEATHER

LONG_SENTENCES = sentences(ARTICLE)[:-1]
spans = st.lists(st.integers(0, 20), min_size=2, max_size=2).map(lambda ends: Span(*sorted(ends)))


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


def test_a_sentence_that_was_padded_joined_or_cut_in_two_is_marked():
    sentence = LONG_SENTENCES[4][:-1]
    padded = f"We hear from those who ought to know that {sentence} or so they would have us think."
    assert marked(padded) == [sentence]
    assert marked(f"{sentence} and {LONG_SENTENCES[1]}") == [sentence, LONG_SENTENCES[1][:-1]]
    cut = sentence.replace(", and", ". And")
    assert marked(cut) == [cut]


def test_a_shared_clause_is_no_copy():
    assert marked("The river rose above the old stone bridge.") == []
    assert marked("People fled as the river rose above the old stone bridge before dawn.") == []


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’", "„“", "«»", "»«", "「」"])
@pytest.mark.parametrize("lead_in", ["", "The report says: "])
def test_a_marked_quotation_is_no_copy(marks, lead_in):
    assert marked(f"{ON_WEATHER} {lead_in}{marks[0]}{LONG_SENTENCES[4]}{marks[1]}") == []


def test_quotation_marks_are_no_loophole():
    lifted = LONG_SENTENCES[:3]
    assert len(marked(" ".join(f'"{sentence}"' for sentence in lifted))) == 3
    assert marked(f'Marsh said: "{" ".join(lifted)}"')
    assert marked(f'{ON_MONEY} "{lifted[1]}')
    assert marked(f"""{ON_MONEY} {lifted[1].replace("old", '"old"')}""")
    assert marked(f"Marsh's town flooded. {lifted[1]} The residents' homes are wet. {ON_MONEY}")


def test_a_speaker_may_be_quoted_but_the_articles_sentence_about_them_may_not_be_lifted():
    quotation = '"We will build the wall again and we will build it higher than it ever was,"'
    reported = f"{quotation} the mayor told a crowd."
    article = f"{ARTICLE} {reported}"
    assert marked(f"{ON_MONEY} {quotation} Marsh promised.", article) == []
    assert marked(f"{ON_MONEY} {reported.replace('crowd', 'meeting')}", article)


def test_a_sentence_from_inside_the_articles_quotation_is_a_copy():
    sentence = "The old wall was never going to hold back that much water"
    article = f'{ARTICLE} Okafor said: "We warned the council about this for many years. {sentence}."'
    assert marked(f"{ON_MONEY} {sentence}.", article) == [sentence]


def test_a_long_run_from_an_article_with_no_full_stops_is_a_copy():
    transcript = ARTICLE.replace(".", "").lower()
    assert marked(" ".join(transcript.split()[20:65]), transcript)


@settings(derandomize=True, database=None)
@given(spans, st.lists(spans, max_size=4))
def test_cutting_holes_leaves_exactly_the_rest(span, holes):
    text = blanked("x" * 20, holes)
    left = [place for part in outside(span, holes) for place in range(part.start, part.end)]
    assert left == [place for place in range(span.start, span.end) if text[place] == "x"]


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
