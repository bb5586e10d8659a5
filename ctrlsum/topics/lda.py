"""A topic model: fit, seeded from published topics, or taken from gensim."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from gensim.matutils import dirichlet_expectation
from gensim.models import LdaModel

from ctrlsum.text import words
from ctrlsum.topics.inference import infer_block
from ctrlsum.topics.training import ProgressCallback, Texts, train, with_language
from ctrlsum.topics.training import topic_words as split

_FORMAT = 1
_BACKGROUND_TOPICS = 10


class TopicModel:
    """Row i of `weights` holds the word weights of topic `ids[i]`; any further rows are unnamed topics."""

    def __init__(
        self,
        ids: Sequence[int],
        vocabulary: Sequence[str],
        weights: np.ndarray,
        alpha: np.ndarray,
        language: str = "en",
    ) -> None:
        self.language = language
        self.ids = list(ids)
        self._vocabulary = list(vocabulary)
        self._numbers = {word: number for number, word in enumerate(vocabulary)}
        self._weights = np.ascontiguousarray(weights, dtype=np.float32)
        self._alpha = np.asarray(alpha, dtype=np.float32)

    @classmethod
    def fit(
        cls,
        texts: Texts,
        k: int,
        *,
        seed: int = 0,
        progress: ProgressCallback | None = None,
        language: str | None = None,
    ) -> Self:
        """Fit `k` topics. `texts` is called twice; the same texts and seed give the same model.

        `progress(done, total)` is called every few seconds, with (0, 1) while the texts are read. An
        exception from it cancels the fit. The stop words are those of `language`, which by default is
        detected from the first texts.
        """
        if k < 2:
            raise ValueError(f"A topic model needs at least 2 topics, not {k}.")
        texts, language = with_language(texts, language)
        return cls(range(k), *train(texts, k, (), seed, progress, language), language)

    @classmethod
    def seeded(
        cls,
        texts: Texts,
        topic_words: Mapping[int, Sequence[str]],
        *,
        seed: int = 0,
        progress: ProgressCallback | None = None,
        language: str | None = None,
    ) -> Self:
        """Fit topics that keep the given ids and stay close to the given words.

        Unnamed topics take up whatever else the texts say, so a text's shares may sum to less than 1.
        """
        texts, language = with_language(texts, language)
        ids = sorted(topic_words)
        seeds = [list(dict.fromkeys(split(" ".join(topic_words[id]), language))) for id in ids]
        if not any(seeds):
            raise ValueError("The topics have no words to seed a model from. Give each topic its top words.")
        return cls(
            ids, *train(texts, len(ids) + _BACKGROUND_TOPICS, seeds, seed, progress, language), language
        )

    @classmethod
    def from_gensim(cls, folder: Path) -> Self:
        """Read what `LdaModel.save` wrote into `folder`. Those are pickles, which can run code."""
        found = [state.with_suffix("") for state in sorted(folder.glob("*.state"))]
        if len(found) != 1:
            raise ValueError(
                f"{folder} holds {len(found)} gensim LDA models. Give a folder with the files that one call "
                "of LdaModel.save wrote: NAME, NAME.state, NAME.id2word and NAME.expElogbeta.npy."
            )
        try:
            model = LdaModel.load(str(found[0]))
            weights = model.state.get_lambda()
            vocabulary = [model.id2word[number].casefold() for number in range(weights.shape[1])]
        except Exception as error:  # Unpickling can raise anything.
            raise ValueError(f"{found[0]} is not a whole gensim LDA model with its words: {error}") from error
        if all(word.isdigit() for word in vocabulary):
            raise ValueError(f"{found[0]} has no words. Train it with id2word set to its dictionary.")
        return cls(range(len(weights)), vocabulary, weights, model.alpha)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        try:
            saved = json.loads((folder / "topics.json").read_text(encoding="utf-8"))
            if saved["format"] != _FORMAT:
                raise ValueError(f"its format, {saved['format']}, needs a later release")
            weights = np.load(folder / "weights.npy")
            return cls(
                saved["ids"], saved["vocabulary"], weights, saved["alpha"], saved.get("language", "en")
            )
        except (OSError, EOFError, KeyError, ValueError) as error:
            raise ValueError(f"{folder} holds no readable topic model: {error}") from error

    def save(self, folder: Path) -> None:
        """Write `topics.json` and `weights.npy`. Neither is a pickle."""
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "weights.npy", self._weights)
        (folder / "topics.json").write_text(self._description(), encoding="utf-8")

    def _description(self) -> str:
        description = {
            "format": _FORMAT,
            "ids": self.ids,
            "alpha": self._alpha.tolist(),
            "vocabulary": self._vocabulary,
        }
        # English is left unsaid, so that a model saved without a language keeps its signature.
        if self.language != "en":
            description["language"] = self.language
        return json.dumps(description)

    @cached_property
    def signature(self) -> str:
        digest = hashlib.sha256(self._description().encode() + self._weights.tobytes()).hexdigest()
        return f"lda|k:{len(self.ids)}|words:{len(self._vocabulary)}|sha256:{digest[:12]}"

    @cached_property
    def _word_topic(self) -> np.ndarray:
        return np.ascontiguousarray(np.exp(dirichlet_expectation(self._weights)).T)

    def top_words(self, id: int, n: int = 20) -> list[str]:
        if id not in self.ids:
            raise ValueError(f"This model has no topic {id}.")
        order = np.argsort(-self._weights[self.ids.index(id)], kind="stable")
        return [self._vocabulary[number] for number in order[:n]]

    def word_shares(self, id: int) -> dict[str, float]:
        """For each word, the share of its uses that belong to this topic. Negligible ones are left out."""
        shares = self._weights[self.ids.index(id)] / self._weights.sum(axis=0)
        return {self._vocabulary[number]: float(shares[number]) for number in np.flatnonzero(shares > 0.02)}

    def _bag(self, text: str) -> list[tuple[int, float]]:
        # English stop words are looked up too, because a model from gensim may know them.
        found = words(text) if self.language == "en" else split(text, self.language)
        numbers = (self._numbers.get(word.removesuffix("'s")) for word in found)
        return sorted(Counter(number for number in numbers if number is not None).items())

    def infer(self, text: str) -> dict[int, float]:
        """Each topic's share of the text's known words; all zero when the model knows none of them."""
        gamma = infer_block([self._bag(text)], self._word_topic, self._alpha, rounds=50)[0][0]
        counts = (gamma - self._alpha).astype(float)
        return dict(zip(self.ids, (counts / (counts.sum() or 1)).tolist(), strict=False))

    def npmi(self, texts: Texts | Iterable[str]) -> dict[int, float]:
        """Coherence, from -1 to 1: mean NPMI over pairs of a topic's top ten words, by shared article."""
        top = np.array([[self._numbers[word] for word in self.top_words(id, 10)] for id in self.ids])
        together = np.zeros((*top.shape, top.shape[1]))
        articles = 0
        for text in texts() if callable(texts) else texts:
            present = np.isin(top, [number for number, _ in self._bag(text)])
            together += present[:, :, None] & present[:, None, :]
            articles += 1
        first, second = np.triu_indices(top.shape[1], 1)
        chance = together / (articles + 1)  # The extra article keeps words found everywhere from giving 0/0.
        joint = chance[:, first, second]
        apart = chance[:, first, first] * chance[:, second, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.where(joint > 0, np.log(joint / apart) / -np.log(joint), -1)
        return dict(zip(self.ids, (scores.sum(axis=1) / max(len(first), 1)).tolist(), strict=True))
