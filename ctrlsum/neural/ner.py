"""Named entities."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from transformers import pipeline

from ctrlsum.neural import devices
from ctrlsum.neural.fetching import announce
from ctrlsum.text import word_spans

MODEL = "dslim/distilbert-NER"


@dataclass(frozen=True)
class Entity:
    """A name in a text. Its `kind` is PER, ORG, LOC or MISC."""

    text: str
    start: int
    end: int
    kind: str


class Recognizer:
    def __init__(self, model: str = MODEL) -> None:
        self.signature = f"ner:{model}"
        announce(model, "to find names")
        self._tag = pipeline(
            "token-classification", model, aggregation_strategy="first", stride=64, device=devices.CPU
        )
        self._tag("Ada")  # The first call configures the tokenizer, which threads must not do at once.

    def entities(self, text: str) -> list[Entity]:
        """The names in a text of any length, in order, as whole words without a possessive ending."""
        spans = word_spans(text)
        if not spans:
            return []
        starts = [span.start for span in spans]
        ends = [span.end for span in spans]
        found: list[Entity] = []
        for tag in self._tag(text.encode(errors="replace").decode()):
            first = bisect_right(ends, tag["start"])
            last = bisect_left(starts, tag["end"]) - 1
            if first > last:
                continue
            start = starts[first]
            end = ends[last]
            kind = tag["entity_group"]
            if text[start:end].endswith(("'s", "’s")):
                end -= 2
            if found and (start <= found[-1].end or text[found[-1].end : start] == "-"):
                previous = found.pop()
                start = previous.start
                kind = previous.kind
            found.append(Entity(text[start:end], start, end, kind))
        return found
