"""Sentences, words and n-grams, in any script. Loads no model."""

from ctrlsum.text.languages import LANGUAGES, is_right_to_left, language_name, language_of, language_of_most
from ctrlsum.text.segment import Span, sentence_spans, sentences, summary_sentences, without_sentence_marks
from ctrlsum.text.tokens import (
    STOP_WORDS,
    content_stems,
    content_words,
    fold,
    is_english,
    is_latin,
    mentions,
    ngrams,
    spaced_out,
    stem,
    stop_words,
    word_spans,
    words,
)

__all__ = [
    "LANGUAGES",
    "STOP_WORDS",
    "Span",
    "content_stems",
    "content_words",
    "fold",
    "is_english",
    "is_latin",
    "is_right_to_left",
    "language_name",
    "language_of",
    "language_of_most",
    "mentions",
    "ngrams",
    "sentence_spans",
    "sentences",
    "spaced_out",
    "stem",
    "stop_words",
    "summary_sentences",
    "without_sentence_marks",
    "word_spans",
    "words",
]
