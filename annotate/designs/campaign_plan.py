"""Everything that a researcher decides about a campaign."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctrlsum.checks import Policy

INSTRUCTIONS = """\
Read the article, then write two summaries of it: one for each topic.

Write at least three sentences in each. Keep to that summary's topic, and leave the other topic out as far \
as you can. Use only what the article says.

Write in your own words. Do not copy sentences, and do not use an AI tool."""
MAX_INSTRUCTIONS = 10_000
MAX_WRITERS_PER_ARTICLE = 20
MAX_LEASE_MINUTES = 10_000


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
    topics: tuple[ListedTopic, ListedTopic]


@dataclass(frozen=True)
class CampaignPlan:
    name: str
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
