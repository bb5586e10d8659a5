"""A study's statistics, for each criterion, panel and group."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from django.db.models import Min

from annotate.designs import Criterion
from annotate.designs.kinds.comparing import RatingOnScreen
from annotate.designs.kinds.reports import Detailed, Report
from annotate.models import Candidate, Study
from annotate.queries.choices import words_by_candidate
from annotate.queries.coverage import coverage
from annotate.queries.details import detailed
from annotate.queries.inputs import draw_of
from annotate.queries.presentation import Presentation
from annotate.queries.ratings import ITEM, RATER, counted
from annotate.queries.remembering import digest_of, remembered
from annotate.queries.sampling import advantages
from ctrlsum import stats
from ctrlsum.stats import conclusions, report
from ctrlsum.stats.results import Advice
from ctrlsum.stats.standings import WELCH, SignificanceTest, Standings, other_test
from ctrlsum.stats.tables import Table
from ctrlsum.stats.wording import in_sentence


@dataclass(frozen=True)
class Conclusion:
    """What one test says of a slice: a sentence for a paper, the ranking, and how many pairs differ."""

    standings: Standings
    sentence: str
    tally: str
    table: Table


@dataclass(frozen=True)
class Slice:
    """The ratings of one criterion, by one panel, of one group of items. Systems have their printed names."""

    study: Study
    criterion: Criterion
    panel: str
    group: str
    ratings: list[stats.Rating]
    pooled: bool = False
    presentation: Presentation = field(default_factory=Presentation)

    @property
    def criterion_name(self) -> str:
        return self.presentation.criterion_names.get(self.criterion.name, self.criterion.name)

    @property
    def title(self) -> str:
        panel = self.presentation.panel_names.get(self.panel, self.panel)
        parts = []
        if panel:
            parts.append(f"{panel} raters")
        if self.group:
            parts.append(f"{self.group} items")
        return ", ".join(parts)

    @property
    def name(self) -> str:
        return f"{self.criterion_name} ({self.title})" if self.title else self.criterion_name

    @property
    def _subject(self) -> str:
        """Its name as a sentence has it, such as "fluency for important items by the expert raters"."""
        panel = self.presentation.panel_names.get(self.panel, self.panel)
        subject = in_sentence(self.criterion_name)
        if self.group:
            subject += f" for {self.group} items"
        return f"{subject} by the {panel} raters" if panel else subject

    @property
    def points(self) -> set[float]:
        """The criterion's scale or, for imported ratings, every score that anyone gave."""
        if self.analysis.measurement.open_ended:
            return set()
        given = counted(self.study).filter(criterion=self.criterion.name).values_list("value", flat=True)
        return set(range(1, len(self.criterion.anchors) + 1)) or set(given.distinct())

    @cached_property
    def state(self) -> str:
        """It is the same for as long as its ratings and their criterion are."""
        return digest_of(self.criterion, self.ratings)

    @cached_property
    def analysis(self) -> stats.Analysis:
        return remembered(lambda: self.criterion.kind.analyze(self.ratings), "analysis", self.state)

    @cached_property
    def _details(self) -> list[Detailed] | None:
        """The answers' details, or None if its kind of question makes no report of them."""
        if self.criterion.kind.report(self.criterion, (), self.presentation.test) is None:
            return None
        group = None if self.pooled else self.group
        return list(detailed(self.study, self.criterion, self.panel, group, self.presentation))

    @cached_property
    def report_state(self) -> str:
        """As `state`, for all that its report and its plots show."""
        return digest_of(self.state, self._details, self.presentation.test.name)

    @cached_property
    def report(self) -> Report | None:
        """What its kind of question makes of the answers' details."""
        if self._details is None:
            return None
        make = partial(self.criterion.kind.report, self.criterion, self._details, self.presentation.test)
        return remembered(lambda: _worked_out(make()), "report", self.report_state)

    def report_table(self, name: str) -> Table | None:
        table = self.report and self.report.table(name)
        return table.about(self.name, self._caveats) if table else None

    def finding_by(self, test: SignificanceTest) -> Conclusion:
        standings = Standings(self.analysis, test)
        baseline = self.presentation.name_of(self.presentation.baseline)
        if baseline not in self.analysis.systems:
            baseline = ""
        return Conclusion(
            standings,
            self.criterion.kind.readout.sentence(standings, self._subject, baseline),
            conclusions.tally(standings) if len(standings.tested) > 1 else "",
            report.ranking_table(standings).about(self.name, self._caveats),
        )

    @cached_property
    def finding(self) -> Conclusion:
        """By the test that the researcher chose."""
        return self.finding_by(self.presentation.test)

    @cached_property
    def other_finding(self) -> Conclusion:
        """To the question that the chosen test leaves open: for this panel only, or for other raters too."""
        return self.finding_by(other_test(self.presentation.test))

    @property
    def next_steps(self) -> list[str]:
        return self.criterion.kind.readout.next_steps(self.analysis)

    @property
    def steps_with_work(self) -> list[tuple[str, Advice | None]]:
        """Each of `next_steps`, with the work to add if it names any."""
        work = conclusions.work_advised(self.analysis)
        return [(step, work.get(step)) for step in self.next_steps]

    @cached_property
    def accuracy(self) -> stats.Proportion | None:
        if not self.study.target or self.target not in self.analysis.systems:
            return None
        return stats.choice_accuracy(self.ratings, self.target)

    @property
    def target(self) -> str:
        return self.presentation.name_of(self.study.target)

    @cached_property
    def _caveats(self) -> str:
        return caveats(self.study, [self])

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The diagnostics, and every pair under both tests as "differences"."""
        kind = self.criterion.kind
        metrics = self._metrics()
        found = remembered(
            lambda: kind.readout.tables(self.ratings, self.analysis, metrics), "tables", self.state, metrics
        )
        if tally := kind.tally(self.criterion, self.ratings, list(self.analysis.systems)):
            found["tally"] = tally
        return {
            name: replace(table, label=name).about(self.name, self._caveats) for name, table in found.items()
        }

    @property
    def diagnostics(self) -> dict[str, Table]:
        order = ("alphas", "raters", "position", "metrics", "systems", "pairs")
        return {name: self.tables[name] for name in order if name in self.tables and self.tables[name].rows}

    def _metrics(self) -> dict[str, dict[tuple[str, str], float]]:
        metrics: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
        candidates = Candidate.objects.filter(item__study=self.study)
        if self.presentation.systems:
            candidates = candidates.filter(system__in=self.presentation.systems)
        for item, system, scores in candidates.values_list("item__number", "system", "metrics"):
            for name, score in scores.items():
                metrics[name][str(item), self.presentation.name_of(system)] = score
        return dict(sorted(metrics.items()))


def _worked_out(report: Report | None) -> Report | None:
    """The report, with everything computed that it would otherwise leave until it is read."""
    for name, attribute in vars(type(report)).items():
        if isinstance(attribute, cached_property):
            getattr(report, name)
    if report:
        report.to_json()
    return report


def caveats(study: Study, parts: list[Slice]) -> str:
    """What every table of these ratings must say for itself."""
    notes = [study.provenance, coverage(study).caveat, advantages(draw_of(study))]
    if parts:
        notes.insert(0, parts[0].presentation.systems_left_out(study))
    if any(part.pooled for part in parts) and study.items.exclude(group="").exists():
        notes.insert(0, "The groups of items are pooled.")
    return " ".join(note for note in notes if note)


def slices(study: Study, criterion: Criterion | None = None, *, pooled: bool = False) -> list[Slice]:
    """Panels are always apart. So are groups of items, unless `pooled`."""
    ratings = counted(study).filter(criterion=criterion.name) if criterion else counted(study)
    fields = ["criterion", "lease__enrolment__panel", f"{ITEM}__group", f"{ITEM}__number", RATER]
    kinds = {each.name: each.kind for each in study.design.criteria}
    split: dict[tuple[str, str, str], list[stats.Rating]] = defaultdict(list)
    words = words_by_candidate(study) if study.design.shows_subsets else {}
    rows = ratings.order_by("pk").values_list(
        *fields, "candidate__system", "value", "position", "lease", "candidate"
    )
    for name, panel, group, item, rater, system, value, position, lease, candidate in rows:
        rating = stats.Rating(str(item), rater, kinds[name].analysed_as(system), value, position)
        if kinds[name].shown_at_once:
            rating = RatingOnScreen(str(item), rater, system, value, position, lease, words[candidate])
        split[name, panel, "" if pooled else group].append(rating)
    return [
        Slice(study, each, panel, group, split[name, panel, group], pooled)
        for each in study.design.criteria
        for name, panel, group in sorted(split)
        if name == each.name and each.kind.scored
    ]


def panels(study: Study) -> list[str]:
    """In the order in which they joined, so that a new panel does not move the others."""
    joined = study.pool.enrolments.values("panel").annotate(first=Min("pk")).order_by("first")
    return [row["panel"] for row in joined]


def presented(parts: list[Slice], presentation: Presentation) -> list[Slice]:
    """The slices that the researcher has picked, with only the picked systems, under their printed names."""
    shown = []
    for part in parts:
        if not presentation.shows(part.criterion.name, part.panel):
            continue
        ratings = part.ratings
        if presentation.systems:
            ratings = [rating for rating in ratings if rating.system in presentation.systems]
            ratings = part.criterion.kind.readout.usable(ratings)
        if presentation.system_names:
            ratings = [replace(rating, system=presentation.name_of(rating.system)) for rating in ratings]
        if ratings:
            shown.append(replace(part, ratings=ratings, presentation=presentation))
    return shown


def main_table(study: Study, parts: list[Slice]) -> Table | None:
    """The table for a paper: a row for each system, and a column for each of these slices."""
    parts = [part for part in parts if part.criterion.kind.compares_systems]
    if not parts:
        return None
    presentation = parts[0].presentation
    # What all the columns have in common goes into the caption, which keeps the headings short.
    shared = parts[0].title if len({part.title for part in parts}) == 1 else ""
    columns = {
        part.criterion_name if shared else part.name: Standings(part.analysis, presentation.test)
        for part in parts
    }
    baseline = presentation.name_of(presentation.baseline)
    if not any(baseline in part.analysis.systems for part in parts):
        baseline = ""  # Nobody has rated it yet.
    table = report.main_table(columns, baseline)
    return replace(table.about(shared, caveats(study, parts)), label=study.name)


def paper_table(study: Study, parts: list[Slice]) -> Table | None:
    """The table as the CTRLsum paper prints it: median-then-mean, starred by Welch's test."""
    parts = [part for part in parts if part.criterion.kind.in_paper_table]
    if not parts:
        return None
    columns = {part.name: Standings(part.analysis, WELCH) for part in parts}
    return report.main_table(columns, study.systems[0], study.systems).about("", caveats(study, parts))


def disputed(part: Slice, limit: int = 50) -> list[tuple[stats.Disagreement, Candidate]]:
    found = stats.disagreements(part.ratings, limit)
    candidates = Candidate.objects.filter(item__study=part.study, item__number__in=[d.item for d in found])
    if part.presentation.systems:
        candidates = candidates.filter(system__in=part.presentation.systems)
    by_key = {
        (str(candidate.item.number), part.presentation.name_of(candidate.system)): candidate
        for candidate in candidates.select_related("item__article")
    }
    return [(each, by_key[each.item, each.system]) for each in found]
