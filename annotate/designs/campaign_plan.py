"""Everything that a researcher decides about a campaign."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotate.designs.own_requests import OwnRequests
from annotate.errors import Refused
from ctrlsum.checks import Length, Policy

INSTRUCTIONS = """\
Read the article, then write two summaries of it: one for each topic.

Write at least three sentences in each. Keep to that summary's topic, and leave the other topic out as far \
as you can. Use only what the article says.

Write in your own words. Do not copy sentences, and do not use an AI tool."""
MAX_INSTRUCTIONS = 10_000
MAX_WRITERS_PER_ARTICLE = 20
MAX_LEASE_MINUTES = 10_000
MAX_SUMMARIES_PER_ARTICLE = 50
# The highest limit that a summary's length can have. A box holds 10,000 characters.
MAX_LENGTH = {"sentences": 50, "words": 1000}


@dataclass(frozen=True)
class ListedTopic:
    """A topic as writers are told it. Its words identify it in a topic model."""

    id: int
    words: str
    phrases: str
    sentence: str


@dataclass(frozen=True)
class ListedTask:
    # The id that the article had in its file.
    article: str
    # A task has topics, or typed requests, or neither.
    topics: tuple[ListedTopic, ...] = ()
    requests: tuple[str, ...] = ()


@dataclass(frozen=True)
class CampaignPlan:
    name: str
    # If they are empty, the usual ones for this task are given.
    instructions: str
    policy: Policy
    # Take the topic pairs of imported rows, not the selection of the corpus's topic model.
    imported_pairs: bool = False
    # Leave out the articles of the corpus's earlier campaigns.
    only_new: bool = False
    articles: int | None = None
    writers_per_article: int = 1
    tasks_per_writer: int | None = None
    lease_minutes: int = 60
    seed: int = 0
    # If there are any, nothing is drawn: `imported_pairs`, `only_new`, `articles` and `seed` are not used.
    tasks: Sequence[ListedTask] = ()
    # Where the requests come from, unless they are a topic model's topics.
    own_requests: OwnRequests | None = None
    # With None, an article gets a summary for each request that it has. Listed tasks do not use it.
    summaries_per_article: int | None = None
    length: Length = field(default_factory=Length)
    forbid_pasting: bool = False
    record_growth: bool = False


def length_of(unit: str, least: int, most: int | None) -> Length:
    """Raises `Refused` for limits that no summary could keep to."""
    if most is not None and most < least:
        raise Refused(f"A summary cannot have at least {least:,} {unit} and at most {most:,}.")
    if not 1 <= least <= (most or least) <= MAX_LENGTH[unit]:
        raise Refused(f"A summary's length is from 1 to {MAX_LENGTH[unit]:,} {unit}.")
    return Length(unit, least, most)  # type: ignore[arg-type]
