import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from ctrlsum.control import Request, length_bucket
from ctrlsum.metrics.bertscore import BertScore
from ctrlsum.metrics.overlap import answer_f1, copied_share, copied_whole, rouge
from ctrlsum.metrics.report import Case, Scorer

score = Scorer()
ARTICLE = "Ann Lee opened the fair. It rained. Few came. The stalls shut. Bo Tran sold out."


def test_rouge_agrees_with_the_library_on_english():
    reference, summary = (
        ["The rivers flooded Kestwick's 40 homes.", "Trains stop."],
        ["No trains.", "A river floods homes."],
    )
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], use_stemmer=True)
    stock = {
        name: each.fmeasure for name, each in scorer.score("\n".join(reference), "\n".join(summary)).items()
    }
    assert rouge(" ".join(reference), " ".join(summary)) == pytest.approx(stock)
    assert stock["rougeLsum"] > stock["rougeL"]


def test_devanagari_scores_one_against_itself():
    text = "नदी में बाढ़ आ गई। पुल बंद है।"
    assert set(rouge(text, text).values()) == {1.0} and answer_f1(text, text) == 1


def test_answer_f1_ignores_case_punctuation_and_articles():
    assert answer_f1("The U.S. Navy", "us navy!") == 1
    assert answer_f1("Ann Lee", "Lee") == pytest.approx(2 / 3)


def test_copying_is_measured_in_trigrams_and_whole_sentences():
    assert copied_share("one two three four", "One two three five") == 0.5
    assert copied_whole(ARTICLE, "Bo Tran sold out. It rained!") and not copied_whole(
        ARTICLE, "Bo Tran came."
    )


def test_entity_success_is_case_sensitive_and_reported_for_the_lead_apart():
    pairs = [
        ("Ann Lee", "Ann Lee came."),
        ("Bo Tran", "bo tran sold."),
        ("Ann Lee; Bo Tran", "Ann Lee came."),
    ]
    figures = score([Case(Request(ARTICLE, "entity", value), summary) for value, summary in pairs])
    assert figures["entity_success"].value == pytest.approx(100 / 3)
    assert (figures["entity_success_lead3"].value, figures["entity_success_lead3"].n) == (100, 1)
    assert figures["entity_success"].low is None and "rouge1" not in figures


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 120)), min_size=1, max_size=8))
def test_length_figures_are_over_buckets_and_the_same_in_any_order(pairs):
    cases = [
        Case(Request(f"Article {n}.", "length", str(want)), "word " * got)
        for n, (want, got) in enumerate(pairs)
    ]
    wanted, got = np.array([(want, length_bucket("word " * words)) for want, words in pairs]).T
    figures = score(cases)
    assert figures["length_mad"].value == pytest.approx(abs(wanted - got).mean())
    varies = wanted.std() and got.std()
    assert figures["length_pcc"].value == (pytest.approx(np.corrcoef(wanted, got)[0, 1]) if varies else None)
    assert score(random.Random(0).sample(cases, len(cases))) == figures


def test_highlights_on_lines_of_their_own_count_as_sentences():
    assert rouge("Trains stop\nThe river floods", "The river floods. Trains stop.")["rougeLsum"] == 1


def test_a_length_is_judged_by_its_systems_own_buckets():
    case = Case(Request(ARTICLE, "length", "4"), "word " * 20, buckets=(5, 10, 15, 20))
    assert score([case])["length_mad"].value == 0


def test_rescaled_bertscore_runs_from_about_nothing_to_one():
    bertscore, reference = BertScore("FacebookAI/roberta-base"), "The river flooded forty homes on Monday."
    texts = [reference, "Forty houses were under water this week.", "Quarterly tax forms, explained", ""]
    same, close, unrelated, empty = (bertscore(text, [reference]) for text in texts)
    assert same == pytest.approx(1, abs=1e-4) and 0.25 < close < 0.9 and abs(unrelated) < 0.25 and empty == 0
