"""Every rater's marks over one text, and the reasons that raters gave."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.db.models import QuerySet

from annotate.designs import Criterion
from annotate.models import Item, Rating, Study
from annotate.queries.details import shown_ratings
from annotate.queries.presentation import Presentation
from annotate.queries.ratings import ITEM, RATER, counted

# A passage is shaded for one rater, for two, and for this many or more.
DEEPEST = 3


@dataclass(frozen=True)
class Piece:
    """A stretch of a summary, and how many raters have a mark on it."""

    text: str
    raters: int

    @property
    def depth(self) -> int:
        return min(self.raters, DEEPEST)


@dataclass(frozen=True)
class ShownMark:
    words: str
    categories: Sequence[str]
    has_evidence: bool
    # Empty if the evidence is in a text that the corpus does not have.
    evidence: str


@dataclass(frozen=True)
class RaterMarks:
    rater: str
    marks: list[ShownMark]


@dataclass(frozen=True)
class MarkedSummary:
    system: str
    pieces: list[Piece]
    readings: list[RaterMarks]


@dataclass(frozen=True)
class GivenReason:
    rating: Rating
    # Empty for a reason about the whole screen.
    system: str
    # What the rater answered beside it, such as "Fluency: 4".
    scores: list[str]


def marked_items(study: Study, criterion: Criterion, presentation: Presentation) -> list[int]:
    """The numbers of the items that have answers, in order."""
    numbers = shown_ratings(study, criterion, presentation).values_list(f"{ITEM}__number", flat=True)
    return list(numbers.order_by(f"{ITEM}__number").distinct())


def marked_summaries(item: Item, criterion: Criterion, presentation: Presentation) -> list[MarkedSummary]:
    """In the study's order of systems."""
    ratings = shown_ratings(item.study, criterion, presentation).filter(candidate__item=item)
    rows = ratings.order_by("candidate", "lease__enrolment").values_list(
        "candidate__system", "candidate__text", RATER, "detail"
    )
    by_summary: dict[tuple[str, str], dict[str, list]] = defaultdict(dict)
    for system, text, rater, detail in rows:
        # Side by side, a rater can meet one summary on several screens.
        own = by_summary[system, text].setdefault(rater, [])
        own += [mark for mark in criterion.kind.faults(detail) if mark not in own]
    return [
        MarkedSummary(
            presentation.name_of(system),
            pieces(text, list(by_rater.values())),
            [
                RaterMarks(rater, [_shown(mark, text, item) for mark in own])
                for rater, own in by_rater.items()
            ],
        )
        for (system, text), by_rater in by_summary.items()
    ]


def pieces(text: str, marks_by_rater: Sequence[Sequence[Mapping[str, Any]]]) -> list[Piece]:
    """The whole text, cut wherever a mark starts or ends."""
    ends = {mark[end] for marks in marks_by_rater for mark in marks for end in ("start", "end")}
    found = []
    for start, end in pairwise(sorted({0, len(text), *ends})):
        raters = sum(any(mark["start"] <= start < mark["end"] for mark in marks) for marks in marks_by_rater)
        found.append(Piece(text[start:end], raters))
    return found


def _shown(mark: Mapping[str, Any], text: str, item: Item) -> ShownMark:
    quoted = ""
    if evidence := mark.get("evidence"):
        # In an imported study, only the length says whether raters read the article or the reference.
        for source in (item.source, item.article.reference):
            if len(source) == evidence.get("source_length", len(source)) >= evidence["end"]:
                quoted = source[evidence["start"] : evidence["end"]]
                break
    return ShownMark(text[mark["start"] : mark["end"]], mark["categories"], bool(evidence), quoted)


def reasons(study: Study, criterion: Criterion, presentation: Presentation) -> QuerySet[Rating]:
    related = "candidate", ITEM, "lease__enrolment__participant"
    ratings = shown_ratings(study, criterion, presentation)
    return ratings.select_related(*related).order_by(f"{ITEM}__number", "candidate", "pk")


def with_scores(study: Study, given: Sequence[Rating], presentation: Presentation) -> list[GivenReason]:
    """Each reason beside the scores that its rater gave on the same screen."""
    scored = [criterion.name for criterion in study.design.criteria if criterion.kind.scored]
    beside = counted(study).filter(lease__in={rating.lease_id for rating in given}, criterion__in=scored)
    by_lease: dict[int, list[list[Any]]] = defaultdict(list)
    for lease, *score in beside.order_by("pk").values_list(
        "lease", "candidate__system", "criterion", "value"
    ):
        by_lease[lease].append(score)
    found = []
    for rating in given:
        own_system = rating.candidate.system if rating.candidate else ""
        scores = []
        for system, criterion, value in by_lease[rating.lease_id]:
            name = presentation.criterion_names.get(criterion, criterion)
            if not own_system:
                scores.append(f"{name} of {presentation.name_of(system)}: {value:.3g}")
            elif system == own_system:
                scores.append(f"{name}: {value:.3g}")
        found.append(GivenReason(rating, presentation.name_of(own_system), scores))
    return found
