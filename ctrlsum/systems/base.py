from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ctrlsum.control import Request
from ctrlsum.control.request import BUCKET_STARTS, buckets_mark

CHOICES = {
    "guide": ("keywords", "prompt", "both"),
    "long": ("focus", "truncate"),
    "search": ("guided", "paper"),
    "backend": ("ctranslate2", "torch"),
    "beams": tuple(map(str, range(1, 17))),
    "steer": tuple(map(str, range(9))),
}


@dataclass(frozen=True)
class Output:
    """`note` tells of anything that kept the system from doing as asked, such as a cut source."""

    text: str
    note: str = ""

    def __post_init__(self) -> None:
        if not self.text.strip() and not self.note:
            object.__setattr__(self, "note", "The system wrote nothing.")


@dataclass(frozen=True)
class Options:
    """What may follow a system's name, as in `runs/news,long=truncate`. `CHOICES` has the values."""

    # How a control reaches a CTRLsum model. Empty is as the paper has it for each control.
    guide: str = ""
    # Empty is "focus", but for a NEWTS model, which reads as it was trained.
    long: str = ""
    # "guided" ranks the beams by how well they follow an entity or a length; "paper" keeps the likeliest.
    search: str = "guided"
    backend: str | None = None
    # For a model trained here, in place of its own.
    beams: str = ""
    # Added to the log-probabilities of the topic's words, and taken from the other topic's.
    steer: str = "0"
    # For CTRLsum weights from elsewhere: the folder of a model trained here, whose tagger they borrow.
    tagger: str = ""


class System(Protocol):
    # The word counts at which its length buckets 1 to 4 start.
    buckets: Sequence[int]

    def signature(self, control: str) -> str:
        """Every setting that changes the outputs for this control."""

    def summarize(self, requests: Sequence[Request]) -> list[Output]: ...


def full_signature(system: System, control: str, *, oracle: bool = False) -> str:
    """The system's, with what scoring needs to know: its own buckets, and whether this is an oracle."""
    fitted = control == "length" and tuple(system.buckets) != BUCKET_STARTS
    steer = getattr(system, "steer", 0) * (control == "topic")
    return (
        system.signature(control)
        + f"|steer:{steer}" * bool(steer)
        + f"|{buckets_mark(system.buckets)}" * fitted
        + "|oracle" * oracle
    )
