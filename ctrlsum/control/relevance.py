"""How much each sentence of an article has to do with a topic, judged by embeddings."""

from collections.abc import Callable, Sequence

import numpy as np
import regex

from ctrlsum.text import content_words

# A unit vector for each text.
Embed = Callable[[Sequence[str]], np.ndarray]

# Only this many of a request's phrases, and of its words, are embedded.
MAX_TERMS = 100
# A sentence's best words are this many. The mean of a short one is also drawn towards the article's mean.
BEST_WORDS = 3
BORROWED_WORDS = 2
# The weights of a log-linear model of which sentences people drew on in AspectNews and NEWTS, rounded.
MEAN_WORD_WEIGHT = 5.0
BEST_WORDS_WEIGHT = 0.5
FEEDBACK_WEIGHT = 1.2
NEIGHBOURS_WEIGHT = 0.2
# The weight of a whole sentence's cosine, where its words are not used.
SENTENCE_WEIGHT = 1.5


def relevance(texts: Sequence[str], phrases: str, embed: Embed) -> np.ndarray:
    """A score for each English sentence. Their differences are log odds of being drawn on by a writer.

    A sentence's own vector says little about an aspect such as "geography", because it mostly stands for the
    article's subject. Its words, such as "coast" and "miles", say more, so each is embedded by itself.
    """
    asked_vectors = embed(_asked_words(phrases))
    topic = _unit(_phrases_vector(phrases, embed) + _unit(asked_vectors.mean(axis=0)))
    sentence_vectors = embed(texts)
    mean_word, best_words, best_matches = _word_scores(texts, topic, asked_vectors, embed)
    first_guess = sentence_vectors @ topic + 4 * mean_word + best_words + best_matches
    by_words = MEAN_WORD_WEIGHT * mean_word + BEST_WORDS_WEIGHT * best_matches
    return by_words + _from_context(sentence_vectors, first_guess)


def relevance_in_any_language(texts: Sequence[str], phrases: str, embed: Embed) -> np.ndarray:
    """`relevance` from whole sentences alone, for the multilingual model.

    That model puts rare words near each other whatever they mean, so single words would mislead.
    """
    sentence_vectors = embed(texts)
    cosines = sentence_vectors @ _phrases_vector(phrases, embed)
    return SENTENCE_WEIGHT * cosines + _from_context(sentence_vectors, 2 * cosines)


def _from_context(sentence_vectors: np.ndarray, first_guess: np.ndarray) -> np.ndarray:
    """What a sentence gains from being like, or next to, the sentences that seem most relevant.

    The first is relevance feedback: those sentences show how this article speaks of the topic.
    """
    shares = np.exp(3 * (first_guess - first_guess.max()))
    in_this_article = np.average(sentence_vectors, axis=0, weights=shares) - sentence_vectors.mean(axis=0)
    padded = np.pad(first_guess, 1, constant_values=first_guess.mean())
    neighbours = (padded[:-2] + padded[2:]) / 2
    return FEEDBACK_WEIGHT * (sentence_vectors @ in_this_article) + NEIGHBOURS_WEIGHT * neighbours


def word_evidence(article: str, phrases: str, embed: Embed) -> float:
    """How near an English article's words come to the topic, as a cosine.

    It is the mean of its best words' cosine with the phrases, and of each asked word's with its best match.
    """
    said = list(dict.fromkeys(content_words(article)))
    if not said:
        return 0.0
    vectors = embed(said)
    matches = (vectors @ embed(_asked_words(phrases)).T).max(axis=0)
    return (_mean_of_best(vectors @ embed([phrases])[0]) + float(matches.mean())) / 2


def _phrases_vector(phrases: str, embed: Embed) -> np.ndarray:
    parts = [part.strip() for part in regex.split(r"[,;|\n，、；،]", phrases) if part.strip()]
    return _unit(embed(parts[:MAX_TERMS] or [phrases]).mean(axis=0))


def _asked_words(phrases: str) -> list[str]:
    return list(dict.fromkeys(content_words(phrases)))[:MAX_TERMS] or [phrases]


def _word_scores(
    texts: Sequence[str], topic: np.ndarray, asked_vectors: np.ndarray, embed: Embed
) -> np.ndarray:
    """Three rows, each with a cosine for every sentence.

    They are for its mean word and its best words with the topic, and its best words with any word asked for.
    """
    said = [list(dict.fromkeys(content_words(text))) for text in texts]
    rows = {word: row for row, word in enumerate(dict.fromkeys(word for each in said for word in each))}
    if not rows:
        return np.zeros((3, len(texts)))
    vectors = embed(list(rows))
    with_topic = vectors @ topic
    with_any_word = (vectors @ asked_vectors.T).max(axis=1)
    usual = np.mean([with_topic[rows[word]] for each in said for word in each])
    scores = []
    for each in said:
        own = [rows[word] for word in each]
        mean = (with_topic[own].sum() + BORROWED_WORDS * usual) / (len(own) + BORROWED_WORDS)
        scores.append((mean, _mean_of_best(with_topic[own]), _mean_of_best(with_any_word[own])))
    return np.array(scores).T


def _mean_of_best(cosines: np.ndarray) -> float:
    return float(np.sort(cosines)[-BEST_WORDS:].sum() / BEST_WORDS)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
