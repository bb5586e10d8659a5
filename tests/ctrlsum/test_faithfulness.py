"""Whether an article supports a summary, with the real model."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import Request
from ctrlsum.faithfulness.premises import MAX_WORDS, Source, claim_spans
from ctrlsum.guard.release import release
from ctrlsum.neural.entailment import shared_entailment

ARTICLE = (
    "Storm floods closed the Aldmoor bridge on Monday. Ann Lee is the mayor of Aldmoor. She thanked "
    "Bo Tran for his help. The repairs will cost 2 million pounds."
)


def test_each_sentence_gets_a_score_and_its_passage():
    summary = (
        "Flooding shut a bridge.\nAnn Lee thanked Bo Tran. The repairs will be free. The mayor owns a dog."
    )
    true, by_context, false, invented = shared_entailment().sentences(ARTICLE, summary)
    assert true.is_supported and true.passage(ARTICLE) == "Storm floods closed the Aldmoor bridge on Monday."
    assert by_context.is_supported
    assert false.contradiction > 0.9 and "2 million" in false.passage(ARTICLE)
    assert not invented.is_supported and invented.contradiction < 0.9
    assert shared_entailment().score(ARTICLE, summary) == min(false.score, invented.score)


@pytest.mark.parametrize("filler", ["The weather was mild in district {}. ", "and so on {} "])
def test_support_is_found_deep_in_a_long_source(filler):
    before = "".join(filler.format(number) for number in range(5000))
    article = f"{before}. The zoo's only giraffe escaped. {before}"
    assert shared_entailment().score(article, "A giraffe got out of the zoo.") > 0.5
    assert shared_entailment().score(article, "The giraffe did not escape.") < 0.1


@given(st.lists(st.sampled_from(["word ", "Stop. ", "\n", "😀", "x" * 100, "雨。", " a" * 90]), max_size=30))
def test_pieces_are_in_order_and_short_enough(parts):
    text = "".join(parts)
    spans = claim_spans(text)
    assert all(0 < len(text[span.start : span.end].split()) <= MAX_WORDS for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    source = Source(text)
    assert all(0 <= place < len(source.texts) for premise in source.premises("A word.") for place in premise)


@pytest.mark.parametrize(
    ("summary", "claims"),
    [
        ("Here is a concise summary:\n\n1. Rain fell.\n2) It stopped.\n---", ["Rain fell.", "It stopped."]),
        ("## Key points\n- Rain fell\n• It stopped", ["Rain fell", "It stopped"]),
        ("**Summary:** Rain fell.", ["Rain fell."]),
        ("The mayor made two promises:\n* More buses", ["The mayor made two promises:", "More buses"]),
        ("2.5 million left.\n-3 degrees was the low.", ["2.5 million left.", "-3 degrees was the low."]),
        ("The judge gave a summary verdict.", ["The judge gave a summary verdict."]),
    ],
)
def test_what_only_lays_a_summary_out_is_no_claim(summary, claims):
    assert [summary[span.start : span.end] for span in claim_spans(summary)] == claims


def test_a_true_beam_goes_before_a_likelier_false_one():
    article = "Ann Lee, the mayor, thanked Bo Tran on Monday. The fair opened late."
    request = Request(article, "entity", "Bo Tran")
    false, true = ["Bo Tran thanked Ann Lee."], ["Ann Lee thanked Bo Tran."]

    def truth(text):
        return 0.01 if false[0] in text else 0.99

    assert release(request, [false, true]).text == false[0]
    assert release(request, [false, true], truth=truth).text == true[0]
    assert release(request, [false], truth=truth).text == "Ann Lee, the mayor, thanked Bo Tran on Monday."
