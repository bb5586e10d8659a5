import html
import re

from hypothesis import given
from hypothesis import strategies as st

from annotate.templatetags.sumlab import controlled, segments
from tests.samples import ARTICLES


@given(st.text(max_size=30), st.lists(st.tuples(st.integers(0, 35), st.integers(0, 35))))
def test_segments_keep_the_text_and_mark_exactly_the_spans(text, spans):
    pieces = segments(text, spans)
    assert "".join(piece for piece, _ in pieces) == text
    marked = [inside for piece, inside in pieces for _ in piece]
    assert marked == [any(start <= place < end for start, end in spans) for place in range(len(text))]


def test_the_control_is_marked_and_the_rest_stays_text():
    assert controlled("Ann Lee <b>. Lee's leek.", "entity", "Ann Lee") == (
        "<mark>Ann Lee</mark> &lt;b&gt;. <mark>Lee</mark>&#x27;s leek."
    )
    assert controlled("The floods rose.", "topic", "the flood") == "The <mark>floods</mark> rose."


def test_a_wall_of_text_is_shown_in_paragraphs_with_its_marks_in_place():
    text = " ".join(article["text"] for article in ARTICLES[:4])
    shown = controlled(text, "entity", "Tomas Eberly")
    assert shown.count("\n\n") >= 4 and "<mark>Tomas Eberly</mark>" in shown
    assert html.unescape(re.sub("</?mark>", "", shown)).split() == text.split()
