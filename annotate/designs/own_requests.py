"""Requests that come from the researcher, and not from a topic model."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from annotate.errors import Refused
from ctrlsum.checks.case import MAX_SUMMARIES

MAX_ASPECTS = 50
MAX_ASPECT = 300
# What a request can be, by the control that it becomes in studies and releases.
KINDS = {"topic": "An aspect", "question": "A query", "entity": "An entity"}


@dataclass(frozen=True)
class OwnRequests:
    # With "listed", they came one by one in a design file, so no more can be drawn.
    source: Literal["aspects", "column", "none", "listed"]
    aspects: Sequence[str] = ()
    # Whether an aspect is asked only of the articles that are suggested for it.
    suggested_only: bool = False
    column: str = ""
    # One of `KINDS`. If it is empty, the column's name decides.
    kind: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "aspects", tuple(self.aspects))  # Stored as JSON, they come back as a list.

    @property
    def control(self) -> str:
        if self.source == "none":
            return "none"
        if self.kind:
            return self.kind
        if re.search("quer|question|frage|pregunta", self.column, re.IGNORECASE):
            return "question"
        if re.search("entit|entidad|person", self.column, re.IGNORECASE):
            return "entity"
        return "topic"

    def __str__(self) -> str:
        if self.source == "aspects":
            where = "the articles suggested for each" if self.suggested_only else "every article"
            return f"typed aspects, on {where}"
        if self.source == "column":
            return f"the column “{self.column}”"
        return "no request" if self.source == "none" else "the requests of a design file"


def distinct(requests: Iterable[str]) -> list[str]:
    """Each on one line, without the empty ones and those that differ only in letter case."""
    found: dict[str, str] = {}
    for request in requests:
        if tidy := " ".join(unicodedata.normalize("NFC", request).split()):
            found.setdefault(tidy.casefold(), tidy)
    return list(found.values())


def aspects_in(lines: Iterable[str]) -> tuple[str, ...]:
    """The aspects of a typed list, without its bullets or numbers. Raises `Refused`."""
    aspects = distinct(re.sub(r"^\s*([-*•]|\d{1,2}[.)])(\s+|$)", "", line) for line in lines)
    if not aspects:
        raise Refused("Type at least one aspect.")
    if len(aspects) > MAX_ASPECTS:
        raise Refused(f"There can be {MAX_ASPECTS} aspects, and these are {len(aspects):,}.")
    for aspect in aspects:
        if len(aspect) > MAX_ASPECT:
            raise Refused(f"“{aspect[:40]}…” has over {MAX_ASPECT} characters. Type one aspect a line.")
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in aspect):
            raise Refused("An aspect cannot hold a control character, or half of a Unicode character.")
        if not any(character.isalnum() for character in aspect):
            raise Refused(f"“{aspect}” has no letters, so writers could not tell what it asks for.")
    return tuple(aspects)


def least_asked(requests: Sequence[str], size: int | None, asked: Counter[str]) -> list[str]:
    """Up to `size` of an article's requests, in their order. They are counted in `asked`, to keep it even."""
    chosen = set(sorted(requests, key=lambda request: asked[request])[:size])
    asked.update(chosen)
    return [request for request in requests if request in chosen]


def in_tasks(requests: Sequence[str]) -> list[Sequence[str]]:
    """One article's requests, shared evenly among as few tasks as can hold them."""
    tasks = math.ceil(len(requests) / MAX_SUMMARIES)
    return [
        requests[number * len(requests) // tasks : (number + 1) * len(requests) // tasks]
        for number in range(tasks)
    ]
