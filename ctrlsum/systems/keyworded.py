"""CTRLsum: a control function turns a request into keywords or a prompt, which the model follows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from ctrlsum.control import Request, length_bucket
from ctrlsum.control.keywords import Keyword, Thresholds, joined, select
from ctrlsum.control.passages import CUES, cued, earliness, overlap, salience
from ctrlsum.control.prompts import PROMPTED, guided, prompt
from ctrlsum.control.topic import topic_keywords
from ctrlsum.neural.generation import Decoding, Generator
from ctrlsum.neural.tagger import Tagger, article_tokens
from ctrlsum.systems.base import Options
from ctrlsum.systems.entities import ENTITY, for_entities
from ctrlsum.systems.reader import ModelInput, Reader
from ctrlsum.text import sentences
from ctrlsum.training.card import Lengths

VERSION = 3  # In every signature. Raise it whenever the same request would get another summary.
PAPER = Decoding()
ANSWER = Decoding(max_tokens=10, length_penalty=0.01)
# Gives each sentence of an article a weight.
Weigh = Callable[[list[str]], np.ndarray]


class Keyworded(Reader):
    """A CTRLsum model, which signatures call `name`.

    If it has no tagger, its automatic keywords are the words of salient sentences.
    """

    space = " "

    def __init__(
        self,
        name: str,
        generator: Generator,
        lengths: Lengths,
        thresholds: Thresholds,
        tagger: Tagger | None,
        options: Options,
        max_tokens: int = PAPER.max_tokens,
    ) -> None:
        self.name = name
        self.generator = generator
        self.options = options
        self.lengths = lengths
        self.buckets = lengths.starts
        self.thresholds = thresholds
        self.decoding = Decoding(int(options.beams or PAPER.beams), max_tokens=max_tokens)
        score = tagger.score if tagger else _untrained_scores
        self.scored = lru_cache(8)(lambda article: score(sentences(article)))

    def signature(self, control: str) -> str:
        guide = self._guide(control)
        parts = [self.name, f"control:{control}", f"guide:{guide}"]
        parts += [f"long:{self.options.long or 'focus'}", f"search:{self.options.search}"]
        if control in ("none", "length"):
            parts.append("select:" + ",".join(map(str, vars(self.thresholds).values())))
        if control == "topic":
            parts.append(self.embedder.signature)
        if control == "question":
            decoding = ANSWER
        elif control == "entity" and self.options.search == "guided" and guide == "keywords":
            decoding = ENTITY
        else:
            decoding = self.decoding
        return "|".join([*parts, self.generator.signature, str(decoding), f"v:{VERSION}"])

    def reading(self, request: Request) -> ModelInput:
        control = request.control
        guide = self._guide(control)
        keywords, weigh = self._control(request)
        if guide == "prompt":
            keywords = ""
        elif guide == "both" or control in PROMPTED:
            keywords = prompt(request)
        frame = partial(guided, keywords)
        focus = self.options.long != "truncate"
        source = self.fitted(request.article, weigh, frame) if focus else frame(request.article)
        reading = ModelInput(source, ANSWER if control == "question" else self.decoding)
        if guide != "keywords":
            return replace(reading, prompt=prompt(request))
        if self.options.search == "guided" and control == "entity":
            return for_entities(request, lambda _: source)
        if self.options.search == "guided" and control == "length":
            wanted = int(request.value)
            least = int(1.15 * (10, *self.buckets)[wanted])
            decoding = replace(PAPER, keep=4, min_tokens=least, max_tokens=self.decoding.max_tokens)
            return ModelInput(
                source, decoding, lambda text: (-abs(length_bucket(text, self.buckets) - wanted),)
            )
        return reading

    def _guide(self, control: str) -> str:
        """Whether the control reaches the model as "keywords", as the decoder's "prompt", or as "both"."""
        if control in ("none", "length"):
            return "keywords"
        return self.options.guide or ("both" if control in PROMPTED else "keywords")

    def _control(self, request: Request) -> tuple[str, Weigh]:
        """The keywords, and what each sentence is worth if the article is too long to read."""
        control = request.control
        value = request.value
        if control == "entity":
            passage = for_entities(request, str).passage

            def weigh(texts: list[str]) -> np.ndarray:
                return earliness(len(texts)) + [1 if text in passage else 0 for text in texts]

            return " ".join(request.entities), weigh
        if control in CUES:
            return "", lambda texts: salience(texts) + np.where(cued(texts, control), 10, 0)
        if control in ("keywords", "question"):
            return " ".join(value.split()), lambda texts: overlap(texts, value) + earliness(len(texts))
        if control == "topic":
            texts = sentences(request.article)
            closeness = self.embedder.closeness
            chosen = topic_keywords(texts, value, request.other, closeness, self.lengths.keywords[-1])
        else:
            scored = self.scored(request.article)
            count = self.lengths.keywords[int(value)] if control == "length" else None
            chosen = select(scored, self.thresholds, count) or select(scored, self.thresholds, 5)
        keywords_in_sentence = Counter(keyword.sentence for keyword in chosen)

        def weigh_by_keywords(texts: list[str]) -> np.ndarray:
            return earliness(len(texts)) + [keywords_in_sentence[index] for index in range(len(texts))]

        return joined(chosen), weigh_by_keywords


def _untrained_scores(texts: list[str]) -> list[Keyword]:
    """Scores from 0 to 1, which are highest for the repeated words of salient sentences."""
    keywords = article_tokens(texts)
    counts = Counter(keyword.word.lower() for keyword in keywords)
    weights = salience(texts)
    scored = []
    for keyword in keywords:
        repetition = 1 - 0.5 ** counts[keyword.word.lower()]
        scored.append(replace(keyword, score=weights[keyword.sentence] / weights.max() * repetition))
    return scored
