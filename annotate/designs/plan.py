"""Everything that a researcher decides about a study, before any item is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annotate.designs.design import Design


@dataclass(frozen=True)
class Origin:
    """The experiment that a study is made from. A system's outputs may come from several."""

    experiment: int
    task: str
    # The group of each request that it made, by article id, control and value.
    requests: Mapping[tuple[int, str, str], str]
    # How many systems answered them.
    contenders: int


@dataclass(frozen=True)
class ListedItem:
    """An entry in a researcher's own list of items."""

    # The id that the article had in its file.
    article: str
    # With neither of these, the entry stands for every request on the article.
    control: str = ""
    value: str = ""

    def __str__(self) -> str:
        request = f"{self.control} {self.value}".strip()
        return f"{self.article} ({request})" if request else self.article


@dataclass(frozen=True)
class StudyPlan:
    """What a researcher has asked for."""

    name: str
    design: Design
    systems: Sequence[str] = ()
    items: int = 100
    raters_per_item: int = 3
    seed: int = 0
    target: str = ""
    practice: bool = True
    check_every: int = 10
    # An article with more characters than this is replaced by its reference summary, if it has one.
    long_source: int | None = None
    screens_per_rater: int | None = None
    # Only these articles, by id.
    articles: frozenset[int] | None = None
    origin: Origin | None = None
    # The researcher's own items. If there are any, nothing is drawn and `items` is not used.
    item_list: Sequence[ListedItem] = ()
    # Whether every summary is given the same casing and spacing before raters see it.
    normalise: bool = False
