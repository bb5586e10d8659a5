"""Fitting LDA over a stream of texts."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.corpora import Dictionary, MmCorpus
from gensim.matutils import corpus2csc
from gensim.utils import grouper

from ctrlsum.text import content_words, language_of_most
from ctrlsum.topics.inference import Bag, ThreadedLda

Texts = Callable[[], Iterable[str]]
# It is called with the steps done and the total.
ProgressCallback = Callable[[int, int], None]
Progress = ProgressCallback  # Its name in release 0.1.

_VOCABULARY = 30_000
_CHUNK = 2000
_ETA = 0.05
_SEED_WEIGHT = 30.0
_TEXTS_FOR_LANGUAGE = 25


def topic_words(text: str, language: str = "en") -> list[str]:
    return [word for word in content_words(text, language) if not word[0].isdigit()]


def with_language(texts: Texts, language: str | None) -> tuple[Texts, str]:
    """The same texts, and their language, which is detected if none is given.

    Detection starts a reading of the texts. The next caller is handed that reading, so none is added.
    """
    if language:
        return texts, language
    reading = iter(texts())
    first = list(islice(reading, _TEXTS_FOR_LANGUAGE))
    started = [chain(first, reading)]
    return lambda: started.pop() if started else texts(), language_of_most(first)


def _dictionary(
    texts: Texts, seeds: Sequence[Sequence[str]], language: str, progress: ProgressCallback
) -> Dictionary:
    dictionary = Dictionary()
    for chunk in grouper(texts(), 500):
        dictionary.add_documents((topic_words(text, language) for text in chunk), prune_at=500_000)
        progress(0, 1)
    articles = dictionary.num_docs
    # In a large corpus a word in one article of six is news boilerplate; in a small one it may be a topic.
    commonest = max(0.15, min(1, 2.5 / math.sqrt(articles or 1)))
    dictionary.filter_extremes(no_below=2 if articles < 2000 else 5, no_above=commonest, keep_n=_VOCABULARY)
    dictionary.doc2bow([word for seed in seeds for word in seed], allow_update=True)
    dictionary.num_docs = articles
    return dictionary


def _first_guess(sample: list[Bag], words: int, k: int, seed: int) -> np.ndarray:
    """Topic-word counts from a rough non-negative factorisation.

    From a random start, LDA leaves most of 250 topics empty and finds little in a few dozen articles.
    """
    counts = corpus2csc(sample, num_terms=words, dtype=np.float32).T.tocsr()
    rarity = np.log((1 + len(sample)) / (0.5 + counts.getnnz(axis=0))).astype(np.float32)
    weighted = counts.sqrt().multiply(rarity).tocsr()
    weighted = weighted.multiply(1 / (np.sqrt(weighted.power(2).sum(axis=1).A) + 1e-9)).tocsr()
    random = np.random.default_rng(seed)
    # The factors hold each text's weights of topics, and each topic's weights of words.
    by_text = random.random((len(sample), k), np.float32)
    by_topic = random.random((k, words), np.float32)
    for _ in range(30):
        by_topic = by_topic * (weighted.T @ by_text).T / (by_text.T @ by_text @ by_topic + 1e-9) + 1e-9
        by_text = by_text * (weighted @ by_topic.T) / (by_text @ (by_topic @ by_topic.T) + 1e-9) + 1e-9
    shares = by_text / (by_text @ by_topic.sum(axis=1, keepdims=True))
    return by_topic * (counts.T @ shares).T.sum(axis=1, keepdims=True)


def train(
    texts: Texts,
    k: int,
    seeds: Sequence[Sequence[str]],
    seed: int,
    progress: ProgressCallback | None,
    language: str = "en",
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The vocabulary, the topic-word weights and alpha. The first topics are held to the `seeds`."""
    progress = progress or (lambda done, total: None)
    dictionary = _dictionary(texts, seeds, language, progress)
    articles = dictionary.num_docs
    size = len(dictionary)
    if not seeds and (articles < max(k, 4) or size < 2 * k):
        raise ValueError(
            f"This corpus is too small for {k} topics: it has {articles} articles, which share {size} words. "
            f"It needs at least {max(k, 4)} articles and {2 * k} shared words. "
            "Add articles, or ask for fewer topics."
        )
    eta = np.full((k, size), _ETA, dtype=np.float32)
    for topic, words in enumerate(seeds):
        eta[topic, dictionary.doc2idx(list(words))] += _SEED_WEIGHT * max(1, articles / 300)
    model = ThreadedLda(
        num_topics=k, id2word=dictionary, alpha=min(0.3, 5 / k), eta=eta, iterations=25, random_state=seed
    )
    if articles:
        with TemporaryDirectory() as folder:
            path = str(Path(folder) / "bags.mm")
            MmCorpus.serialize(path, _bags(texts, dictionary, language, progress), id2word=dictionary)
            corpus = MmCorpus(path)
            if seeds:
                model.state.sstats[: len(seeds)] = 0
            else:
                sample = list(islice(corpus, 0, None, math.ceil(articles / 5000)))
                model.state.sstats[:] = _first_guess(sample, size, k, seed) * articles / len(sample)
            model.sync_state()
            _passes(model, corpus, progress)
    return [dictionary[number] for number in range(size)], model.state.get_lambda(), model.alpha


def _bags(texts: Texts, dictionary: Dictionary, language: str, progress: ProgressCallback) -> Iterable[Bag]:
    for chunk in grouper(texts(), 500):
        yield from (dictionary.doc2bow(topic_words(text, language)) for text in chunk)
        progress(0, 1)


def _passes(model: ThreadedLda, corpus: MmCorpus, progress: ProgressCallback) -> None:
    """Online updates, one chunk in memory at a time. A corpus of one chunk gets plain batch updates."""
    chunks = math.ceil(len(corpus) / _CHUNK)
    total = chunks * max(1, min(12, math.ceil(30 / chunks)))
    model.state.numdocs = len(corpus)
    done = 0
    while done < total:
        for chunk in grouper(corpus, math.ceil(len(corpus) / chunks)):
            step = 1 if chunks == 1 else (done + 4) ** -0.5
            counts = model.inference(chunk)[1] * (len(corpus) / len(chunk))
            model.state.sstats += step * (counts - model.state.sstats)
            model.sync_state()
            done += 1
            progress(done, total)
