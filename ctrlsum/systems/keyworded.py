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
from ctrlsum.systems.reader import Reader, Reading
from ctrlsum.text import sentences
from ctrlsum.training.card import Lengths

VERSION = 2  # In every signature. Raise it whenever the same request would get another summary.
PAPER, ANSWER = Decoding(), Decoding(max_tokens=10, length_penalty=0.01)
Weigh = Callable[[list[str]], np.ndarray]


class Keyworded(Reader):
    """`name` is for signatures. With no tagger, automatic keywords are the words of salient sentences."""

    space = " "

    def __init__(
        self,
        name: str,
        generator: Generator,
        lengths: Lengths,
        thresholds: Thresholds,
        tagger: Tagger | None,
        options: Options,
    ) -> None:
        self.name, self.generator, self.options = name, generator, options
        self.lengths, self.buckets, self.thresholds = lengths, lengths.starts, thresholds
        self.decoding = Decoding(int(options.beams or PAPER.beams))
        score = tagger.score if tagger else _untrained_scores
        self.scored = lru_cache(8)(lambda article: score(sentences(article)))

    def signature(self, control: str) -> str:
        parts = [self.name, f"control:{control}", f"guide:{self._use(control)}"]
        parts += [f"long:{self.options.long or 'focus'}", f"search:{self.options.search}"]
        if control in ("none", "length"):
            parts.append("select:" + ",".join(map(str, vars(self.thresholds).values())))
        if control == "topic":
            parts.append(self.embedder.signature)
        searched = (
            control == "entity" and self.options.search == "guided" and self._use(control) == "keywords"
        )
        decoding = ANSWER if control == "question" else ENTITY if searched else self.decoding
        return "|".join([*parts, self.generator.signature, str(decoding), f"v:{VERSION}"])

    def reading(self, request: Request) -> Reading:
        control, use = request.control, self._use(request.control)
        keywords, weigh = self._control(request)
        if use != "keywords" or control in PROMPTED:
            keywords = "" if use == "prompt" else prompt(request)
        frame = partial(guided, keywords)
        focus = self.options.long != "truncate"
        source = self.fitted(request.article, weigh, frame) if focus else frame(request.article)
        reading = Reading(source, ANSWER if control == "question" else self.decoding)
        if use != "keywords":
            return replace(reading, prompt=prompt(request))
        if self.options.search == "guided" and control == "entity":
            return for_entities(request, lambda _: source)
        if self.options.search == "guided" and control == "length":
            wanted = int(request.value)
            decoding = replace(PAPER, keep=4, min_tokens=int(1.15 * (10, *self.buckets)[wanted]))
            return Reading(source, decoding, lambda text: (-abs(length_bucket(text, self.buckets) - wanted),))
        return reading

    def _use(self, control: str) -> str:
        """Whether the control reaches the model as "keywords", as the decoder's "prompt", or as "both"."""
        if control in ("none", "length"):
            return "keywords"
        return self.options.guide or ("both" if control in PROMPTED else "keywords")

    def _control(self, request: Request) -> tuple[str, Weigh]:
        """The keywords, and what each sentence is worth if the article is too long to read."""
        control, value = request.control, request.value
        if control == "entity":
            passage = for_entities(request, str).passage
            return " ".join(
                request.entities
            ), lambda texts: earliness(len(texts)) + [t in passage for t in texts]
        if control in CUES:
            return "", lambda texts: salience(texts) + 10 * cued(texts, control)
        if control in ("keywords", "question"):
            return " ".join(value.split()), lambda texts: overlap(texts, value) + earliness(len(texts))
        if control == "topic":
            texts, closeness = sentences(request.article), self.embedder.closeness
            chosen = topic_keywords(texts, value, request.other, closeness, self.lengths.keywords[-1])
        else:
            scored = self.scored(request.article)
            count = self.lengths.keywords[int(value)] if control == "length" else None
            chosen = select(scored, self.thresholds, count) or select(scored, self.thresholds, 5)
        held = Counter(keyword.sentence for keyword in chosen)
        return joined(chosen), lambda texts: earliness(len(texts)) + [held[n] for n in range(len(texts))]


def _untrained_scores(texts: list[str]) -> list[Keyword]:
    """Repeated words of salient sentences, from 0 to 1."""
    words = article_tokens(texts)
    counts, weights = Counter(keyword.word.lower() for keyword in words), salience(texts)
    return [
        replace(k, score=weights[k.sentence] / weights.max() * (1 - 0.5 ** counts[k.word.lower()]))
        for k in words
    ]
