"""Comparing the names of columns, which people spell in many ways."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

# Mechanical Turk puts these before the names of what a worker was shown, and of what the worker entered.
INPUT, ANSWER = "input.", "answer."
_USUAL_CRITERIA = re.compile(
    "fluen|coheren|consisten|relevan|factual|faithful|informativ|grammat|readab|quality|overall|concis|"
    "coverage|accura|useful|redundan|adequa|clarity|correct"
)
_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def tidy(name: Any) -> str:
    """A name on one line, as it is shown and as the user can type it."""
    if name is None:
        return ""
    return " ".join(unicodedata.normalize("NFC", str(name).replace("\ufeff", "")).split())


def key(name: Any) -> str:
    """The same for names that differ only in letter case, spaces, hyphens and underscores."""
    text = "" if name is None else str(name)
    # Names come up again in every row, but a cell of prose is not worth remembering.
    return _remembered_key(text) if len(text) <= 200 else _key(text)


def _key(text: str) -> str:
    return re.sub(r"[ _\-]", "", tidy(text)).casefold()


_remembered_key = lru_cache(maxsize=8192)(_key)


def is_input(name: str) -> bool:
    return name.lower().startswith(INPUT)


def is_answer(name: str) -> bool:
    return name.lower().startswith(ANSWER)


def bare(name: str) -> str:
    """Without Mechanical Turk's prefix."""
    return name.partition(".")[2] if is_input(name) or is_answer(name) else name


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`Input.modelName_2` gives "model", "name" and "2"."""
    return tuple(_WORD.findall(_CAMEL_HUMP.sub(" ", bare(name)).casefold()))


def has_word(name: str, words: Iterable[str]) -> bool:
    return not set(words_of(name)).isdisjoint(words)


def has_criterion_name(name: str) -> bool:
    return bool(_USUAL_CRITERIA.search(name.lower()))


def with_prefixes(names: Iterable[str]) -> list[str]:
    """The names as they are, and then as a Mechanical Turk batch would have them."""
    names = list(names)
    return [prefix + name for prefix in ("", "Input.", "Answer.") for name in names]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"'{name[:60]}'" for name in names)


def option(flag: str, *values: str) -> str:
    """An option as the user would type it, for a message."""
    typed = [value if re.fullmatch(r"[\w.=\-]+", value) else f"'{value}'" for value in values]
    return " ".join([flag, *typed])
