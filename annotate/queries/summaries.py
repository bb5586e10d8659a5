"""Collected summaries. `accepted` is the one definition of the dataset, for every page and export."""

from collections import Counter
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Subquery

from annotate.models import (
    Campaign,
    Check,
    Corpus,
    Enrolment,
    Fingerprint,
    Lease,
    Participant,
    Pool,
    Review,
    SpotCheck,
    Summary,
    Verdict,
)
from annotate.models.writing import Outcome
from annotate.queries import counting
from annotate.queries.policies import offered_policies
from ctrlsum.checks import Finding
from ctrlsum.checks.catalogue import descriptions

MAX_ANSWERS = 3
REUSE_CANDIDATES = 20


@dataclass(frozen=True)
class CheckTally:
    name: str
    about: str
    # Counts of "pass", "flag", "fail" and, where the policy had no rule for the check, "unjudged".
    outcomes: Counter[str]


def current(corpus: Corpus) -> QuerySet[Summary]:
    """Every summary, in its latest revision."""
    return Summary.objects.filter(submission__corpus=corpus, submission__current=True)


def counted(corpus: Corpus) -> QuerySet[Summary]:
    return current(corpus).exclude(counting.uncounted("submission__lease__"))


def accepted(corpus: Corpus) -> QuerySet[Summary]:
    return counted(corpus).filter(verdict=Outcome.ACCEPT)


def of_campaign(summaries: QuerySet[Summary], campaign: Campaign | None) -> QuerySet[Summary]:
    """With no campaign, all of them."""
    return summaries.filter(submission__task__campaign=campaign) if campaign else summaries


def imported(corpus: Corpus) -> QuerySet[Summary]:
    return current(corpus).filter(submission__lease=None)


def unaudited(corpus: Corpus) -> QuerySet[Summary]:
    return imported(corpus).filter(filter_verdict=Outcome.PENDING)


def doubtful(corpus: Corpus) -> QuerySet[Summary]:
    """The summaries accepted on import that an audit flagged or failed, and that nobody has read."""
    return accepted(corpus).filter(filter_verdict__in=[Outcome.REVIEW, Outcome.REJECT], reviews=None)


def written_by(participant_id: int) -> QuerySet[Summary]:
    """A writer's summaries, from every campaign."""
    return Summary.objects.filter(
        submission__current=True, submission__lease__enrolment__participant=participant_id
    )


def listed(summaries: QuerySet[Summary]) -> QuerySet[Summary]:
    """Load what a list shows of each summary.

    Besides its topic, each gets `concerns`, the checks that it did not pass, and `status`, which says whether
    it counts.
    """
    concerns = Prefetch(
        "checks", Check.objects.filter(current=True).exclude(outcome="pass").order_by("pk"), "concerns"
    )
    summaries = summaries.annotate(status=counting.status("submission__lease__"))
    return summaries.select_related("submission__task", "submission__lease").prefetch_related(concerns)


def as_writer_sees(summaries: QuerySet[Summary]) -> list[Summary]:
    """As `listed`, without the concerns that are for reviewers alone."""
    found = list(listed(summaries))
    for summary in found:
        summary.concerns = [check for check in summary.concerns if not check.for_reviewers]  # type: ignore[attr-defined]
    return found


def earlier_versions(summary: Summary) -> QuerySet[Summary]:
    """What the writer sent for the same request before they revised it, the oldest first."""
    submission = summary.submission
    if not submission.lease_id:
        return Summary.objects.none()
    versions = Summary.objects.filter(submission__lease=submission.lease_id, which=summary.which)
    return listed(versions.filter(submission__lt=submission.pk))


def tally(summaries: QuerySet[Summary], field: str = "verdict") -> Counter[str]:
    return Counter(dict(summaries.order_by().values_list(field).annotate(Count("pk"))))


def review_queue(corpus: Corpus, campaign: Campaign | None = None) -> QuerySet[Summary]:
    """The summaries to review, the most doubtful first, without those that a writer is revising."""
    waiting = (
        counted(corpus).filter(verdict=Outcome.REVIEW).exclude(submission__lease__state=Lease.State.OPEN)
    )
    return of_campaign(waiting, campaign).order_by("-doubt", "pk")


def may_revise(lease: Lease) -> bool:
    """A pair that the filters sent back may be revised, and so may one that no person has judged."""
    enrolment = lease.enrolment
    if lease.answer_count >= MAX_ANSWERS or Participant.objects.get(pk=enrolment.participant_id).banned:
        return False
    if lease.state == Lease.State.OPEN:
        return True
    if not Pool.objects.filter(pk=enrolment.pool_id, state=Pool.State.OPEN).exists():
        return False
    if Lease.objects.filter(counting.barred(), pk=lease.pk).exists():
        return False
    if lease.state == Lease.State.EXPIRED:
        return True
    judged = Verdict.objects.filter(summary__submission__lease=lease).exclude(
        source__startswith=Verdict.FILTERS
    )
    return lease.state != Lease.State.RELEASED and not judged.exists()


def _reviews_since_the_draw(spot_check: SpotCheck) -> QuerySet[Review]:
    """The decisions on the sample's summaries, whether made in its queue or on a summary's own page."""
    since = Q(spot_check=spot_check) | Q(created_at__gte=spot_check.created_at)
    return Review.objects.filter(since, summary__in=spot_check.summaries.all())


def unread(spot_check: SpotCheck) -> QuerySet[Summary]:
    read = _reviews_since_the_draw(spot_check).filter(summary=OuterRef("pk"))
    # In the order of the draw, so that a sample read in part is still a random one.
    drawn = SpotCheck.summaries.through.objects.filter(spotcheck=spot_check, summary=OuterRef("pk"))
    return spot_check.summaries.filter(~Exists(read), submission__current=True).order_by(
        Subquery(drawn.values("pk"))
    )


def spot_check_decisions(spot_check: SpotCheck) -> list[bool]:
    """The latest decision on each summary of the sample that has been read."""
    decisions = _reviews_since_the_draw(spot_check).order_by("pk").values_list("summary", "accepted")
    return list(dict(decisions).values())


def overruled(corpus: Corpus, user: User) -> QuerySet[Summary]:
    """The summaries on which someone else has reversed this reviewer's decision, the latest first."""
    reviews = Review.objects.filter(summary=OuterRef("pk")).order_by("-pk")
    judged = current(corpus).filter(pk__in=Review.objects.filter(user=user).values("summary"))
    judged = judged.annotate(
        theirs=Subquery(reviews.filter(user=user).values("accepted")[:1]),
        latest=Subquery(reviews.values("accepted")[:1]),
        changed=Subquery(reviews.values("pk")[:1]),
    )
    return judged.exclude(theirs=F("latest")).order_by("-changed")


def check_tallies(summaries: QuerySet[Summary]) -> list[CheckTally]:
    tallies = {name: CheckTally(name, about, Counter()) for name, about in descriptions().items()}
    checks = Check.objects.filter(summary__in=summaries, current=True)
    groups = checks.values_list("name", "outcome", "signature").annotate(Count("pk"))
    for name, outcome, signature, count in groups:
        tally = tallies.setdefault(name, CheckTally(name, "This check is no longer installed.", Counter()))
        judged = Finding(name, "pass", "", signature=signature).judged
        tally.outcomes[outcome if judged else "unjudged"] += count
    return [row for row in tallies.values() if row.outcomes]


def writers(pool: Pool) -> QuerySet[Enrolment]:
    """A campaign's writers, each with a count for every verdict."""
    latest = Q(leases__submissions__current=True)
    counts = {
        outcome: Count(
            "leases__submissions__summaries",
            filter=latest & Q(leases__submissions__summaries__verdict=outcome),
        )
        for outcome in Outcome.values
    }
    return pool.enrolments.select_related("participant").annotate(**counts).order_by(F("reject").desc(), "pk")


def earlier_texts(summary: Summary) -> list[str]:
    """Texts from other tasks or writers that may be the same as this one."""
    alike = Fingerprint.objects.filter(value__in=summary.fingerprints.values("value")).values("summary")
    others = Summary.objects.filter(
        pk__in=alike, pk__lt=summary.pk, submission__corpus=summary.submission.corpus_id
    )
    others = others.exclude(submission__lease=summary.submission.lease_id)
    return list(others.order_by("-pk").values_list("text", flat=True)[:REUSE_CANDIDATES])


def revisions_too_late(summary: Summary) -> list[str]:
    """The revisions that the writer sent after the final verdict. They are kept, but replace nothing."""
    lease = summary.submission.lease
    if not lease or not summary.submission.current:
        return []
    answers = lease.answers.filter(number__gt=lease.submissions.count()).order_by("number")
    texts = [answer.payload[f"summary{summary.which}"] for answer in answers]
    return [text for text in texts if text and text != summary.text]


def latest_version(summary: Summary) -> Summary:
    """The summary itself, or the revision that has replaced it."""
    if summary.submission.current:
        return summary
    revisions = Summary.objects.filter(submission__lease=summary.submission.lease_id, which=summary.which)
    return revisions.get(submission__current=True)


policies = offered_policies  # Its name in release 0.1.
