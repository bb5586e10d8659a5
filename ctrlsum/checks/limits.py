"""How long a task's summaries must be."""

from dataclasses import dataclass
from typing import Literal

import regex

from ctrlsum.text import sentence_spans, spaced_out

MIN_SENTENCES = 3
# A summary may always have this many tokens, and more if its task asks for a long one.
TOKENS_ALLOWED = 1000
_TOKENS_A_UNIT = {"words": 3, "sentences": 75}
_PIECE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--\p{Han}]{1,12}|\S", regex.VERSION1)


def rough_tokens(text: str) -> int:
    """About what a model would read: one token for a word, a mark or a Han character, three for an emoji."""
    return sum(3 if ord(piece[0]) > 0xFFFF else 1 for piece in _PIECE.findall(text))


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

    @property
    def most_tokens(self) -> int:
        """The size above which a text is refused unread, because checking it would keep others waiting."""
        return max(TOKENS_ALLOWED, _TOKENS_A_UNIT[self.unit] * (self.most or self.least))

    def count(self, text: str, language: str = "") -> int:
        """The text's sentences or words.

        Words are counted as a word processor counts them, so "well-known" is one. In a script that has no
        spaces, each character is one.
        """
        if self.unit == "sentences":
            return len(sentence_spans(text, language))
        return sum(any(map(str.isalnum, chunk)) for chunk in spaced_out(text).split())
