"""How well the filters agree with the experts of a pilot."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Prefetch

from annotate.models import Check, Study, Summary
from annotate.queries.ratings import counted
from ctrlsum.checks import VERDICTS, Policy


@dataclass(frozen=True)
class Case:
    summary: Summary
    verdict: str
    votes: dict[str, bool]

    @property
    def yes(self) -> int:
        return sum(self.votes.values())

    @property
    def acceptable(self) -> bool | None:
        """The experts' majority, or None when they are split evenly."""
        return None if 2 * self.yes == len(self.votes) else 2 * self.yes > len(self.votes)


@dataclass(frozen=True)
class Agreement:
    who: str
    n: int
    share: float | None
    kappa: float | None


@dataclass(frozen=True)
class PilotReport:
    """The filters agree with a yes when they accept, and with a no when they reject or ask for review."""

    majority: Agreement
    experts: list[Agreement]
    # For each verdict, how many summaries the experts accepted, refused and split on.
    crossed: dict[str, tuple[int, int, int]]
    disagreements: list[Case]


def pilot_report(study: Study, policy: Policy | None = None) -> PilotReport | None:
    """With a policy, the verdicts that it would give to the stored scores. None until someone has judged."""
    votes: dict[int, dict[str, bool]] = defaultdict(dict)
    for summary_id, expert, value in counted(study).values_list(
        "candidate__summary", "lease__enrolment__label", "value"
    ):
        votes[summary_id][expert] = bool(value)
    if not votes:
        return None
    cases = []
    for summary in Summary.objects.filter(pk__in=votes).prefetch_related(
        Prefetch("checks", Check.objects.filter(current=True))
    ):
        verdict = summary.filter_verdict
        if policy:
            verdict = policy.verdict(policy.rejudge(check.finding) for check in summary.checks.all())
        cases.append(Case(summary, verdict, votes[summary.pk]))
    counts = Counter((case.verdict, case.acceptable) for case in cases)
    experts = sorted({expert for case in cases for expert in case.votes})
    return PilotReport(
        _agreement("Majority", [(case, case.acceptable) for case in cases]),
        [_agreement(expert, [(case, case.votes.get(expert)) for case in cases]) for expert in experts],
        {
            verdict: (counts[verdict, True], counts[verdict, False], counts[verdict, None])
            for verdict in VERDICTS
        },
        [case for case in cases if case.acceptable != (case.verdict == "accept")],
    )


def _agreement(who: str, judged: list[tuple[Case, bool | None]]) -> Agreement:
    from ctrlsum.stats import cohen_kappa  # scipy loads only in a process that needs it.

    pairs = [(case.verdict == "accept", vote) for case, vote in judged if vote is not None]
    if not pairs:
        return Agreement(who, 0, None, None)
    share = sum(ours == theirs for ours, theirs in pairs) / len(pairs)
    return Agreement(who, len(pairs), share, cohen_kappa(*zip(*pairs, strict=True)))
