"""The interface that every system has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ctrlsum.control import Request
from ctrlsum.control.request import BUCKET_STARTS, buckets_mark

# The values that each field of `Options` accepts.
CHOICES = {
    "guide": ("keywords", "prompt", "both"),
    "long": ("focus", "truncate"),
    "search": ("guided", "paper"),
    "backend": ("ctranslate2", "fast", "torch"),
    "beams": tuple(map(str, range(1, 17))),
    "steer": tuple(map(str, range(9))),
}


@dataclass(frozen=True)
class Output:
    """A summary, with a note of anything that kept the system from doing as asked, such as a cut source."""

    text: str
    note: str = ""
    # Why there is no summary at all, such as "refused" or "cut". Such an output is neither scored nor rated.
    failure: str = ""

    def __post_init__(self) -> None:
        if not self.text.strip() and not self.note:
            object.__setattr__(self, "note", "The system wrote nothing.")


@dataclass(frozen=True)
class Options:
    """The options of sumlab's own neural systems, as in `runs/news,long=truncate`."""

    # How a control reaches a CTRLsum model. If empty, each control does so as in the paper.
    guide: str = ""
    # How a long article is cut. If empty it is "focus", except that a NEWTS model reads as it was trained.
    long: str = ""
    # "guided" ranks the beams by how well they follow an entity or a length; "paper" keeps the likeliest.
    search: str = "guided"
    backend: str | None = None
    # The beam size, in place of the model's own.
    beams: str = ""
    # Added to the log-probabilities of the topic's words, and taken from the other topic's.
    steer: str = "0"
    # For CTRLsum weights from elsewhere: the folder of a model trained here, whose tagger they borrow.
    tagger: str = ""


class System(Protocol):
    """A loaded summarizer."""

    # The word counts at which its length buckets 1 to 4 start.
    buckets: Sequence[int]

    def signature(self, control: str) -> str:
        """Every setting that changes the outputs for this control."""

    def summarize(self, requests: Sequence[Request]) -> list[Output]:
        """One output for each request, in order."""


def full_signature(system: System, control: str, *, oracle: bool = False) -> str:
    """The system's signature, with its steering, its own length buckets and whether this is an oracle."""
    parts = [system.signature(control)]
    steer = getattr(system, "steer", 0)
    if control == "topic" and steer:
        parts.append(f"steer:{steer}")
    if control == "length" and tuple(system.buckets) != BUCKET_STARTS:
        parts.append(buckets_mark(system.buckets))
    if oracle:
        parts.append("oracle")
    return "|".join(parts)
