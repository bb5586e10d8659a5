"""Choosing and naming topics. The model itself is in `ctrlsum.topics.lda`, which imports gensim."""

from ctrlsum.topics.naming import suggest_phrases, suggest_sentence
from ctrlsum.topics.selection import default_topic_count, pick_pair

__all__ = ["default_topic_count", "pick_pair", "suggest_phrases", "suggest_sentence"]
