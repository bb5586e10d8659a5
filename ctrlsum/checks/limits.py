"""How long a task's summaries must be."""

from dataclasses import dataclass
from typing import Literal

from ctrlsum.text import sentence_spans, spaced_out

MIN_SENTENCES = 3


@dataclass(frozen=True)
class Length:
    """From `least` to `most` sentences or words. If `most` is None, there is no upper limit."""

    unit: Literal["sentences", "words"] = "sentences"
    least: int = MIN_SENTENCES
    most: int | None = None

    def __post_init__(self) -> None:
        if self.unit not in ("sentences", "words"):
            raise ValueError(f"A length is counted in sentences or words, not {self.unit!r}.")
        if type(self.least) is not int or self.least < 1:
            raise ValueError(f"The least length must be a whole number from 1 up, not {self.least!r}.")
        if self.most is not None and (type(self.most) is not int or self.most < self.least):
            raise ValueError(
                f"The greatest length must be a whole number from {self.least} up, not {self.most!r}."
            )

    def count(self, text: str, language: str = "") -> int:
        """The text's sentences or words.

        Words are counted as a word processor counts them, so "well-known" is one. In a script that has no
        spaces, each character is one.
        """
        if self.unit == "sentences":
            return len(sentence_spans(text, language))
        return sum(any(map(str.isalnum, chunk)) for chunk in spaced_out(text).split())
