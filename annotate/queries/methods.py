"""The facts that a paper must state about a study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, F

from annotate.designs.kinds.readout import Readout
from annotate.models import Candidate, Enrolment, Lease, Screen, Study
from annotate.queries.additions import raters_an_item, reasons_for_dropping
from annotate.queries.coverage import Coverage, coverage
from annotate.queries.gold import about_gold
from annotate.queries.inputs import draw_of
from annotate.queries.presentation import Presentation
from annotate.queries.ratings import counted
from annotate.queries.results import Slice
from annotate.queries.sampling import about_systems, sampling
from annotate.queries.schedules import about_schedule
from ctrlsum.stats import Analysis
from ctrlsum.stats.wording import in_sentence, listed


@dataclass(frozen=True)
class Facts:
    items: int
    rated_items: int
    groups: dict[str, int]
    references_shown: int
    # Raters whose ratings count, by panel.
    panels: dict[str, int]
    excluded: int
    ratings: int
    complete: bool
    practice: bool
    hidden_checks: int
    reported: int
    parts: Sequence[Slice]
    coverage: Coverage
    # Sentences on how the items were drawn, and on what bears on comparing the systems.
    sampling: str
    about_systems: str
    signatures: dict[str, str]
    # Whether every item has a summary from every system, which an imported study may not.
    crossed: bool
    # Raters who count and did the whole practice round, and raters whose answers went when they left.
    practised: int
    left: int
    # How each criterion was asked, in sentences.
    criteria: str = ""
    # The slices that are reported, where they are not all of `parts`, and what that leaves out.
    shown: Sequence[Slice] | None = None
    left_out: str = ""
    # Answers that count and were not their rater's first to that screen.
    corrected: int = 0
    # Reported screens that the researcher has given back to their raters.
    handed_back: int = 0
    raters_an_item: str = ""
    reasons_for_dropping: str = ""
    # Sentences on the gold items that raters answered.
    gold: str = ""

    @property
    def raters(self) -> int:
        return sum(self.panels.values())

    @property
    def by_panel(self) -> str:
        """Such as "(5 crowd; 3 expert)", if there are several panels."""
        if len(self.panels) < 2:
            return ""
        counts = "; ".join(f"{count} {panel or 'other'}" for panel, count in self.panels.items())
        return f"({counts})"

    @property
    def method(self) -> str:
        parts = self.parts if self.shown is None else self.shown
        if not parts:
            return ""
        # The panel and the group are named only where they tell results apart.
        alike = len({part.title for part in parts}) == 1
        by_readout: dict[Readout, dict[str, Analysis]] = defaultdict(dict)
        for part in parts:
            by_readout[part.criterion.kind.readout][part.criterion_name if alike else part.name] = (
                part.analysis
            )
        sentences = []
        for readout, analyses in by_readout.items():
            if len(by_readout) > 1:
                sentences.append(
                    f"The following is about {listed([in_sentence(name) for name in analyses])}."
                )
            sentences.append(readout.method(analyses, parts[0].presentation.test))
        sentences += [part.report.method(part.name) for part in parts if part.report]
        return " ".join(sentences)


def facts(study: Study, parts: Sequence[Slice], shown: Sequence[Slice] | None = None) -> Facts:
    presentation = shown[0].presentation if shown else Presentation()
    ratings, rated, how = counted(study), coverage(study), draw_of(study)
    leases = Lease.objects.filter(enrolment__pool=study.pool_id)
    raters = study.pool.enrolments.filter(pk__in=ratings.values("lease__enrolment"))
    exercises = sum(len(page.practice_in_use) for page in study.design.pages)
    tries = raters.values_list("practice", flat=True) if exercises else []
    items = study.items.count()
    summaries = Candidate.objects.filter(item__study=study).exclude(system="").count()
    real = leases.filter(unit__screen__role=Screen.Role.REAL)
    reports = real.filter(answers__payload__answers=None, answers__number=F("answer_count"))
    changed = real.filter(answer_count__gt=1, pk__in=ratings.values("lease"))
    # A screen that was handed back and then scored is counted as that, and not as a change too.
    changed = changed.exclude(handed_back__isnull=False, answer_count=2)
    checks = leases.filter(state=Lease.State.DONE, slot=None, enrolment__in=raters).exclude(unit__screen=None)
    gone = study.pool.enrolments.filter(ended=Enrolment.Ended.LEFT, excluded=False)
    return Facts(
        items=items,
        rated_items=len({rating.item for part in parts for rating in part.ratings}),
        groups=dict(
            study.items.exclude(group="").values_list("group").annotate(Count("pk")).order_by("group")
        ),
        references_shown=study.items.filter(use_reference=True).count(),
        panels=dict(raters.values_list("panel").annotate(Count("pk")).order_by("panel")),
        excluded=study.pool.enrolments.filter(excluded=True).count(),
        ratings=sum(len(part.ratings) for part in parts),
        complete=rated.complete,
        practice=bool(exercises),
        hidden_checks=checks.count(),
        reported=reports.values("unit").distinct().count(),
        parts=parts,
        coverage=rated,
        sampling=sampling(study),
        about_systems=about_systems(study, how),
        signatures=how.signatures if how else {},
        crossed=summaries == items * len(study.systems),
        practised=sum(len(each) >= exercises for each in tries),
        left=gone.filter(leases__ratings__isnull=False).exclude(pk__in=raters).distinct().count(),
        criteria=f"{_how_asked(study, presentation)} {about_schedule(study)}".strip(),
        shown=shown,
        gold=about_gold(study, raters),
        left_out=presentation.left_out(study),
        corrected=changed.count(),
        handed_back=real.exclude(handed_back=None).values("unit").distinct().count(),
        raters_an_item=raters_an_item(study),
        reasons_for_dropping=reasons_for_dropping(study),
    )


def _how_asked(study: Study, presentation: Presentation) -> str:
    """One sentence for all the criteria that were asked in the same way."""
    by_method: dict[str, list[str]] = {}
    for criterion in study.design.criteria:
        name = presentation.criterion_names.get(criterion.name, criterion.name)
        by_method.setdefault(criterion.method, []).append(in_sentence(name))
    sentences = []
    for how, names in by_method.items():
        subject = listed(names)
        verb = "was" if len(names) == 1 else "were each"
        sentences.append(f"{subject[:1].upper()}{subject[1:]} {verb} {how}.")
    return " ".join(sentences)
