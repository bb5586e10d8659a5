"""A request for a summary, and the length buckets."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

CONTROLS = ("none", "entity", "length", "keywords", "topic", "question", "contribution", "purpose")
NO_VALUE = ("none", "contribution", "purpose")
# The word counts at which length buckets 1 to 4 begin, for a system that has not fitted its own.
BUCKET_STARTS = (30, 45, 60, 80)


@dataclass(frozen=True)
class Request:
    """An article to summarize. `value` is the entity, bucket (0-4), keywords, topic phrases or question."""

    article: str
    control: str = "none"
    value: str = ""
    # For a topic, the phrases of another topic to keep away from.
    other: str = ""

    def __post_init__(self) -> None:
        if self.control not in CONTROLS:
            raise ValueError(f"'control' is {self.control!r}. Choose from: {', '.join(CONTROLS)}.")
        if self.control == "none" and self.value:
            raise ValueError("there is a 'value' but no 'control'. Say what kind of control the value is.")
        if self.control == "length" and self.value not in ("0", "1", "2", "3", "4"):
            raise ValueError(f"a length is a bucket from 0 (shortest) to 4, not {self.value!r}.")
        if self.control not in NO_VALUE and not self.value.strip(" ;|"):
            raise ValueError(f"the {self.control} control needs a 'value'.")

    @property
    def entities(self) -> list[str]:
        """The names in `value`. They are separated by ; or |, since a name may hold a comma."""
        return [name.strip() for name in self.value.replace("|", ";").split(";") if name.strip()]


def length_bucket(summary: str, starts: Sequence[int] = BUCKET_STARTS) -> int:
    """The summary's bucket, from 0 for the shortest to 4."""
    return bisect_right(starts, len(summary.split()))


def buckets_mark(starts: Sequence[int]) -> str:
    """How a signature records a system's own buckets."""
    return "buckets:" + ",".join(map(str, starts))


def buckets_in(signature: str) -> tuple[int, ...]:
    """The bucket starts that a signature names, or else the usual ones."""
    found = re.search(r"\bbuckets:(\d{1,6}),(\d{1,6}),(\d{1,6}),(\d{1,6})\b", signature)
    return tuple(map(int, found.groups())) if found else BUCKET_STARTS
