"""A study's statistics, for each criterion, panel and group."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from annotate.designs import Criterion
from annotate.models import Candidate, Study
from annotate.queries.coverage import coverage
from annotate.queries.inputs import draw_of
from annotate.queries.ratings import ITEM, RATER, counted
from annotate.queries.sampling import advantages
from ctrlsum import stats
from ctrlsum.stats.results import LEVEL
from ctrlsum.stats.tables import Table, correlation_table, tables
from ctrlsum.stats.wording import number


@dataclass(frozen=True)
class Slice:
    """The ratings of one criterion, by one panel, of one group of items."""

    study: Study
    criterion: Criterion
    panel: str
    group: str
    ratings: list[stats.Rating]
    pooled: bool = False

    @property
    def title(self) -> str:
        return ", ".join(
            filter(None, [self.panel and f"{self.panel} raters", self.group and f"{self.group} items"])
        )

    @property
    def name(self) -> str:
        return f"{self.criterion.name} ({self.title})" if self.title else self.criterion.name

    @property
    def points(self) -> set[float]:
        """The criterion's scale or, for imported ratings, every score that anyone gave."""
        given = counted(self.study).filter(criterion=self.criterion.name).values_list("value", flat=True)
        return set(range(1, len(self.criterion.anchors) + 1)) or set(given.distinct())

    @cached_property
    def analysis(self) -> stats.Analysis:
        return self.criterion.kind.analyze(self.ratings)

    @cached_property
    def accuracy(self) -> stats.Proportion | None:
        return stats.choice_accuracy(self.ratings, self.study.target) if self.study.target else None

    @cached_property
    def tables(self) -> dict[str, Table]:
        metrics: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        candidates = Candidate.objects.filter(item__study=self.study)
        for item, system, scores in candidates.values_list("item__number", "system", "metrics"):
            for name, score in scores.items():
                metrics[name][str(item), system] = score
        found = tables(self.analysis)
        if metrics:
            found["metrics"] = correlation_table(
                stats.correlate(self.ratings, dict(sorted(metrics.items())), self.analysis.scale)
            )
        # A table leaves the page without its surroundings, so its caption must say what it is of.
        notes = caveats(self.study, [self])
        return {
            name: replace(table, caption=f"{self.name}. {table.caption} {notes}".strip())
            for name, table in found.items()
        }


def caveats(study: Study, parts: list[Slice]) -> str:
    """What every table of these ratings must say for itself."""
    notes = [study.provenance, coverage(study).caveat, advantages(draw_of(study))]
    if any(part.pooled for part in parts) and study.items.exclude(group="").exists():
        notes.insert(0, "The groups of items are pooled.")
    return " ".join(note for note in notes if note)


def slices(study: Study, criterion: Criterion | None = None, *, pooled: bool = False) -> list[Slice]:
    """Panels are always apart. So are groups of items, unless `pooled`."""
    ratings = counted(study).filter(criterion=criterion.name) if criterion else counted(study)
    fields = ["criterion", "lease__enrolment__panel", f"{ITEM}__group", f"{ITEM}__number", RATER]
    kinds = {each.name: each.kind for each in study.design.criteria}
    split: dict[tuple[str, str, str], list[stats.Rating]] = defaultdict(list)
    for name, panel, group, item, rater, system, value, position in ratings.order_by("pk").values_list(
        *fields, "candidate__system", "value", "position"
    ):
        split[name, panel, "" if pooled else group].append(
            stats.Rating(str(item), rater, kinds[name].analysed_as(system), value, position)
        )
    return [
        Slice(study, each, panel, group, split[name, panel, group], pooled)
        for each in study.design.criteria
        for name, panel, group in sorted(split)
        if name == each.name
    ]


def paper_table(study: Study, parts: list[Slice]) -> Table | None:
    """The table as the CTRLsum paper prints it: median-then-mean, starred by Welch's test."""
    parts = [part for part in parts if part.criterion.kind.in_paper_table]
    if not parts:
        return None
    first = study.systems[0]

    def cell(part: Slice, name: str) -> str:
        if name not in part.analysis.systems:
            return ""
        welch = next(
            (pair.p_welch for pair in part.analysis.pairs if {pair.a, pair.b} == {first, name}), None
        )
        system = part.analysis.systems[name]
        typical = system.mean_of_medians if system.majority is None else system.majority
        figure = number(typical, part.analysis.scale)
        if welch is not None and welch < LEVEL:
            return f"{figure}*"
        return figure

    caption = "The median of each item's ratings, then the mean over items."
    if any(part.analysis.measurement.is_share for part in parts):
        caption += " A percentage is the share of items on which most raters said yes."
    caption += (
        f" * differs from {first} by Welch's t-test, p < 0.05, which ignores raters and corrects for "
        f"nothing. {caveats(study, parts)}"
    )
    rows = tuple((name, *(cell(part, name) for part in parts)) for name in study.systems)
    return Table(caption.strip(), ("System", *(part.name for part in parts)), rows)


def disputed(part: Slice, limit: int = 50) -> list[tuple[stats.Disagreement, Candidate]]:
    found = stats.disagreements(part.ratings, limit)
    candidates = Candidate.objects.filter(item__study=part.study, item__number__in=[d.item for d in found])
    by_key = {(str(c.item.number), c.system): c for c in candidates.select_related("item__article")}
    return [(each, by_key[each.item, each.system]) for each in found]
