from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ctrlsum.control import Request


@dataclass(frozen=True)
class Output:
    """`note` tells of anything that kept the system from doing as asked, such as a cut source."""

    text: str
    note: str = ""


class System(Protocol):
    def signature(self, control: str) -> str:
        """Every setting that changes the outputs for this control."""

    def summarize(self, requests: Sequence[Request]) -> list[Output]: ...
