"""How well the filters agree with the experts of a pilot."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from annotate.models import Check, Enrolment, Study, Summary
from annotate.models.inputs import PilotInputs
from annotate.queries.inputs import recorded
from annotate.queries.ratings import RATER, counted
from ctrlsum.checks import VERDICTS, Policy


@dataclass(frozen=True)
class JudgedSummary:
    """A summary of a pilot, with the filters' verdict and the experts' votes."""

    summary: Summary
    verdict: str
    # By each expert's pseudonym.
    votes: dict[str, bool]

    @property
    def yes(self) -> int:
        return sum(self.votes.values())

    @property
    def acceptable(self) -> bool | None:
        """The experts' majority, or None when they are split evenly."""
        no = len(self.votes) - self.yes
        if self.yes == no:
            return None
        return self.yes > no


Case = JudgedSummary  # Its name in release 0.1.


@dataclass(frozen=True)
class Agreement:
    who: str
    n: int
    share: float | None
    kappa: float | None
    # For an expert, whose pseudonym `who` is. A page shows their name only to an owner.
    enrolment: Enrolment | None = None


@dataclass(frozen=True)
class PilotReport:
    """The filters agree with a yes when they accept, and with a no when they reject or ask for review."""

    majority: Agreement
    experts: list[Agreement]
    # For each verdict, how many summaries the experts accepted, refused and split on.
    crossed: dict[str, tuple[int, int, int]]
    disagreements: list[JudgedSummary]
    # How many verdicts are later than the draw, which only a pilot of release 0.1 can have.
    checked_again: int = 0


def pilot_report(study: Study, policy: Policy | None = None) -> PilotReport | None:
    """Compare the experts with the verdicts that stood when the pilot was drawn.

    With a `policy`, use the verdicts that it would give to the scores of that time. The result is None until
    an expert has judged a summary.
    """
    votes: dict[int, dict[str, bool]] = defaultdict(dict)
    for summary_id, expert, value in counted(study).values_list("candidate__summary", RATER, "value"):
        votes[summary_id][expert] = bool(value)
    inputs = recorded(study, PilotInputs)
    summaries = Summary.objects.in_bulk([pk for pk in votes if pk])
    if not inputs or not summaries:
        return None
    checks = Check.objects.in_bulk([pk for _, _, ids in inputs.verdicts for pk in ids]) if policy else {}
    cases = []
    for pk, verdict, ids in inputs.verdicts:
        if pk in summaries:
            if policy:
                findings = [checks[each].finding for each in ids if checks[each].name in policy.rules]
                verdict = policy.verdict(policy.rejudge(finding) for finding in findings)
            cases.append(JudgedSummary(summaries[pk], verdict, votes[pk]))
    counts = Counter((case.verdict, case.acceptable) for case in cases)
    voted = {expert for case in cases for expert in case.votes}
    experts = [
        _agreement(who, [(case, case.votes.get(who)) for case in cases], enrolment)
        for enrolment in study.pool.enrolments.select_related("participant").order_by("pk")
        if (who := enrolment.participant.pseudonym) in voted
    ]
    return PilotReport(
        _agreement("Majority", [(case, case.acceptable) for case in cases]),
        experts,
        {
            verdict: (counts[verdict, True], counts[verdict, False], counts[verdict, None])
            for verdict in VERDICTS
        },
        [case for case in cases if case.acceptable != (case.verdict == "accept")],
        inputs.checked_again,
    )


def _agreement(
    who: str, judged: list[tuple[JudgedSummary, bool | None]], enrolment: Enrolment | None = None
) -> Agreement:
    from ctrlsum.stats import cohen_kappa  # scipy loads only in a process that needs it.

    pairs = [(case.verdict == "accept", vote) for case, vote in judged if vote is not None]
    if not pairs:
        return Agreement(who, 0, None, None, enrolment)
    share = sum(ours == theirs for ours, theirs in pairs) / len(pairs)
    return Agreement(who, len(pairs), share, cohen_kappa(*zip(*pairs, strict=True)), enrolment)
