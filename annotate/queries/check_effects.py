"""What the checks have done to writers' work, and what other thresholds would do to it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Count, OuterRef, QuerySet, Subquery

from annotate.models import Campaign, Check, Corpus, Review, Summary
from annotate.models.writing import Outcome
from annotate.queries.policies import live_policy
from ctrlsum.checks import Finding, Policy
from ctrlsum.checks.catalogue import CHECK_KINDS

# A policy is tried on this many summaries, the latest first.
TRIED_ON = 2000


@dataclass
class Stops:
    """What one check, or all of them together, did to the summaries that it judged."""

    name: str
    judged: int = 0
    held: int = 0
    rejected: int = 0
    # Of those that it held or rejected, how many a reviewer decided on, and how many they accepted.
    reviewed: int = 0
    overruled: int = 0
    # Of those that it let through, how many a reviewer rejected.
    missed: int = 0

    def add(self, verdict: str, decision: bool | None, count: int = 1) -> None:
        """`decision` is whether a reviewer last accepted these summaries, or None if nobody has read them."""
        self.judged += count
        if verdict == Outcome.ACCEPT:
            self.missed += count if decision is False else 0
            return
        if verdict == Outcome.REVIEW:
            self.held += count
        else:
            self.rejected += count
        if decision is not None:
            self.reviewed += count
        if decision:
            self.overruled += count

    @property
    def stopped_share(self) -> float | None:
        return (self.held + self.rejected) / self.judged if self.judged else None

    @property
    def overruled_share(self) -> float | None:
        return self.overruled / self.reviewed if self.reviewed else None


@dataclass(frozen=True)
class Trial:
    """A policy's verdicts on the work so far, worked out from the stored scores."""

    together: Stops = field(default_factory=lambda: Stops("All checks"))
    checks: dict[str, Stops] = field(default_factory=lambda: {name: Stops(name) for name in CHECK_KINDS})
    # The checks with stored scores that could not be used, because an older version of the check gave them.
    outdated: list[str] = field(default_factory=list)


def _decision(summary: str) -> Subquery:
    reviews = Review.objects.filter(summary=OuterRef(summary)).order_by("-pk")
    return Subquery(reviews.values("accepted")[:1])


def stops(campaign: Campaign) -> list[Stops]:
    """Every version that a writer sent counts, so a rejection that led to a revision is not forgotten."""
    policy = live_policy(campaign.policy)
    checks = Check.objects.filter(summary__submission__task__campaign=campaign, current=True)
    checks = checks.filter(name__in=policy.rules).exclude(score=None, outcome="pass")
    groups = checks.annotate(decision=_decision("summary")).values_list("name", "outcome", "decision")
    found = {name: Stops(name) for name in policy.rules}
    for name, outcome, decision, count in groups.annotate(Count("pk")).order_by():
        found[name].add(policy.verdict([Finding(name, outcome, "", score=0)]), decision, count)
    judging = [each for each in found.values() if each.judged]
    return sorted(judging, key=lambda each: -each.held - each.rejected)


def declined_requests(campaign: Campaign) -> Counter[str]:
    """For each request, how often a writer's word that an article does not cover it was accepted."""
    declined = Summary.objects.filter(
        submission__task__campaign=campaign, submission__current=True, verdict=Outcome.UNCOVERED
    )
    rows = declined.values_list("submission__task__topics", "which")
    return Counter(topics[which - 1]["phrases"] for topics, which in rows)


def trial(corpus: Corpus, policy: Policy) -> Trial:
    checked = Summary.objects.filter(submission__corpus=corpus, declined=False)
    latest = checked.exclude(filter_verdict=Outcome.PENDING).order_by("-pk")[:TRIED_ON]
    decisions = dict(latest.annotate(decision=_decision("pk")).values_list("pk", "decision"))
    result = Trial()
    findings = defaultdict(list)
    for summary, name, score, signature in _scores(latest):
        if not signature.startswith(f"{name}|v{CHECK_KINDS[name].version}|"):
            if name not in result.outdated:
                result.outdated.append(name)
            continue
        finding = Finding(name, policy.outcome(name, score), "", score=score)
        result.checks[name].add(policy.verdict([finding]), decisions.get(summary))
        findings[summary].append(finding)
    for summary, found in findings.items():
        result.together.add(policy.verdict(found), decisions.get(summary))
    return result


def _scores(summaries: QuerySet[Summary]) -> Iterator[tuple]:
    checks = Check.objects.filter(summary__in=summaries.values("pk"), current=True, name__in=CHECK_KINDS)
    return checks.exclude(score=None).values_list("summary", "name", "score", "signature").iterator(5000)
