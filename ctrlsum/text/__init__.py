"""Sentences, words and n-grams, in any script. Loads no model."""

from ctrlsum.text.segment import Span, sentence_spans, sentences, summary_sentences
from ctrlsum.text.tokens import (
    STOP_WORDS,
    content_stems,
    content_words,
    fold,
    is_english,
    is_latin,
    ngrams,
    stem,
    word_spans,
    words,
)

__all__ = [
    "STOP_WORDS",
    "Span",
    "content_stems",
    "content_words",
    "fold",
    "is_english",
    "is_latin",
    "ngrams",
    "sentence_spans",
    "sentences",
    "stem",
    "summary_sentences",
    "word_spans",
    "words",
]
