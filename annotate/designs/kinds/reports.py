"""What a kind of question may report beyond the analysis of its scores."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ctrlsum.stats.tables import Table


@dataclass(frozen=True)
class Detailed:
    """One rater's answer about one summary, with the detail that its kind stored."""

    item: str
    rater: str
    system: str
    text: str
    detail: Any


class Report(Protocol):
    """The kind's `results_template` shows it. Its tables and plots download under their names."""

    @property
    def plots(self) -> Collection[str]: ...

    def plot(self, name: str, format: Literal["svg", "pdf"]) -> bytes: ...

    def table(self, name: str) -> Table | None: ...

    def method(self, subject: str) -> str:
        """Sentences for the methods paragraph. `subject` names the criterion, and any panel or group."""

    def to_json(self) -> dict[str, Any]:
        """Further fields for the API's results."""
