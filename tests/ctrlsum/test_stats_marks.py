"""Errors by system and category, and agreement on spans."""

import krippendorff
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.stats.marks import Mark, MarkedText, span_agreement
from ctrlsum.stats.marks_report import ErrorReport
from ctrlsum.stats.support_report import JudgedSentences, SupportReport
from ctrlsum.text import word_spans

TEXT = "aa bb cc dd ee"


def marked(rater, *spans, item="1", system="A", text=TEXT, category="x"):
    return MarkedText(item, rater, system, text, tuple(Mark(*span, (category,)) for span in spans))


def test_agreement_on_spans_by_hand():
    found = span_agreement([marked("r1", (0, 5), (12, 14)), marked("r2", (3, 8)), marked("r3", item="2")])
    # Of three and two marked words, one is shared. Two of the three marks overlap one of the other rater's.
    assert (found.word_f1, found.matched) == (pytest.approx(2 / 5), pytest.approx(2 / 3))
    assert found.alpha.value == pytest.approx(1 - (6 / 10) / (2 * 5 * 5 / 90))


spans = st.lists(
    st.tuples(st.integers(0, 13), st.integers(1, 6)).map(lambda s: (s[0], s[0] + s[1])), max_size=3
)


@given(st.lists(st.lists(spans, min_size=2, max_size=3), min_size=1, max_size=4))
def test_alpha_on_words_is_krippendorffs(items):
    texts, table = [], [[] for _ in range(3)]
    for item, raters in enumerate(items):
        for rater in range(3):
            if rater >= len(raters):
                table[rater] += [float("nan")] * 5
                continue
            texts.append(marked(str(rater), *raters[rater], item=str(item)))
            table[rater] += [
                any(start < word.end and word.start < end for start, end in raters[rater])
                for word in word_spans(TEXT)
            ]
    found = span_agreement(texts)
    if len({vote for row in table for vote in row if vote == vote}) == 1:
        assert (found.alpha, found.reason) == (None, "no variation")
    else:
        votes = [[float(vote) for vote in row] for row in table]
        assert found.alpha.value == pytest.approx(krippendorff.alpha(votes, level_of_measurement="nominal"))


def test_fewer_errors_rank_first_and_a_rate_allows_for_length():
    texts = []
    for item in map(str, range(8)):
        for rater in "abcdefg":
            texts.append(marked(rater, (0, 2), item=item, system="short"))
            texts.append(
                marked(rater, (0, 2), (3, 5), item=item, system="long", text=f"{TEXT} " * 4, category="y")
            )
    report = ErrorReport(texts, ["y", "unused"])
    assert [(name, each.mean) for name, each in report.analysis("errors").systems.items()] == [
        ("short", 1),
        ("long", 2),
    ]
    assert [(name, each.mean) for name, each in report.analysis("error_rate").systems.items()] == [
        ("long", 10),
        ("short", 20),
    ]
    assert all(
        text.startswith("long (10.00) was rated significantly better") for _, text in report.rate_findings
    )
    table = report.table("categories")
    assert table.header == ("System", "All errors", "y", "unused", "x")
    assert [cell.figure for cell in table.rows[0][1:]] == ["1.00", "0.00", "0.00", "1.00"]
    assert "fewer errors are better" in table.caption


def test_an_empty_summary_has_no_rate_and_the_caption_says_so():
    report = ErrorReport([marked("r", (0, 2)), marked("r", item="2", text="")])
    assert report.analysis("errors").systems["A"].mean == 0.5
    assert report.analysis("error_rate").systems["A"].mean == 20
    assert "leaves out 1 output without words" in report.table("rate").caption
    nothing = ErrorReport([marked("r", text="")])
    assert nothing.table("rate") is None and nothing.to_json()["per_100_words"] is None
    assert nothing.plot("categories", "svg").startswith(b"<?xml")


def test_sentences_are_counted_by_majority_and_a_tie_is_none():
    votes = [("1", (True, True)), ("1", (True, False)), ("2", (True, True)), ("2", (True, True))]
    report = SupportReport([JudgedSentences(item, "A", {(0, 5): a, (6, 9): b}) for item, (a, b) in votes])
    assert report.table("sentences").rows == (("A", "4", "75.0%", "2", "50.0%"),)
    assert report.agreement[0].value == pytest.approx(0)
