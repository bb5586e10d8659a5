import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.text import content_words, is_english, ngrams, sentence_spans, sentences, word_spans, words
from tests.ctrlsum.stories import ARTICLE


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("... !!! ?", 0),
        ("Dr. Rao paid $3.50 in the U.S. on Monday. She left.", 2),
        ("It rained.The river rose.We left", 3),
        ("they scored a goal.arsenal won the game", 2),
        ("See example.com for more.", 1),
        ("यह पहला है। यह दूसरा है। यह तीसरा है।", 3),
        ("下雨了。河水上涨。我们走了。", 3),
        ("ฝนตกหนัก น้ำท่วมเมือง ทุกคนปลอดภัย", 3),
        ("A lone \ud800 surrogate. Another sentence.", 2),
    ],
)
def test_sentence_counts(text, count):
    assert len(sentences(text)) == count


def test_a_long_text_splits_like_its_parts():
    assert sentences(" ".join([ARTICLE] * 40)) == sentences(ARTICLE) * 40


@given(st.text() | st.text("aB .!\"'\n😀é।"))
def test_sentences_are_ordered_trimmed_and_lose_no_letter(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    assert all(sentence and sentence == sentence.strip() for sentence in sentences(text))
    assert [c for c in "".join(sentences(text)) if c.isalpha()] == [c for c in text if c.isalpha()]


@given(st.text())
def test_word_spans_locate_the_words(text):
    assert [words(text[span.start : span.end]) for span in word_spans(text)] == [[w] for w in words(text)]


def test_words_in_any_script():
    assert words("Don’t pay 1,200.50, well-known STRAßE") == [
        "don't",
        "pay",
        "1,200.50",
        "well",
        "known",
        "strasse",
    ]
    assert words("हिन्दी समाचार 下雨") == ["हिन्दी", "समाचार", "下", "雨"]
    assert words("Cafe\u0301") == words("Café")


def test_content_words_drop_function_words_and_possessives():
    assert content_words("It's the mayor's plan B") == ["mayor", "plan"]


def test_ngrams():
    assert ngrams("abc", 2) == [("a", "b"), ("b", "c")]
    assert ngrams("abc", 5) == []
    with pytest.raises(ValueError, match="at least one"):
        ngrams("abc", 0)


def test_english_is_told_from_other_languages():
    assert is_english(ARTICLE)
    assert not is_english("La tempête a inondé le port mardi et les habitants ont quitté leurs maisons.")
    assert not is_english("यह पहला वाक्य है।")
