"""Researchers' decisions on summaries and on their writers."""

import random
from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import work, writing
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Corpus, Enrolment, Lease, Participant, SpotCheck, Summary, Verdict
from annotate.models.writing import Outcome
from annotate.queries.summaries import accepted, current, doubtful, written_by
from ctrlsum.checks import Policy
from modelsvc import jobs


class Overtaken(Refused):
    """Someone else gave the summary another verdict while this reviewer had its page open."""


@transaction.atomic
def decide(
    summary: Summary,
    user: User,
    accept: bool,
    note: str = "",
    spot_check: SpotCheck | None = None,
    seen: int | None = None,
) -> None:
    """Store a reviewer's decision. A rejection returns the task to the pool.

    `seen` is the id of the last verdict that the reviewer's page showed.
    """
    writing.lock(summary.submission)
    # Lock the summary too, because an imported one has no writer to lock.
    latest_revisions = current(summary.submission.corpus).select_for_update(of=["self"], no_key=True)
    if not latest_revisions.filter(pk=summary.pk):
        raise Refused("The writer has revised this summary since. Review the new version instead.")
    value = Outcome.REJECT
    if accept:
        value = Outcome.UNCOVERED if summary.declined else Outcome.ACCEPT
    if seen is not None:
        by_people = summary.verdicts.filter(pk__gt=seen).exclude(source__startswith=Verdict.FILTERS)
        latest = by_people.order_by("pk").last()
        if latest and latest.value != value:
            raise Overtaken(
                f"While this page was open, the verdict became “{latest.get_value_display()}”, "
                f"from {latest.source}."
            )
    summary.reviews.create(user=user, accepted=accept, note=note, spot_check=spot_check)
    writing.set_verdict(summary, value, f"review by {user.username}")
    writing.settle(summary.submission)


def start_audit(corpus: Corpus, policy: Policy) -> None:
    title = f"Audit the imported summaries ({policy.name} policy)"
    jobs.enqueue("audit", title=title, scope=corpus.scope, corpus_id=corpus.pk, policy=policy.to_json())


def set_policy(corpus: Corpus, policy: Policy) -> None:
    """Offer this policy to new campaigns and audits. Campaigns that exist keep theirs."""
    Corpus.objects.filter(pk=corpus.pk).update(policy=policy.to_json())


def hold_doubtful(corpus: Corpus) -> int:
    """Send the imported summaries that an audit flagged for review, and count them."""
    return _hold(doubtful(corpus), "audit")


def hold_writer(enrolment: Enrolment) -> int:
    """Queue for review everything accepted from this writer, in any campaign."""
    taken = written_by(enrolment.participant_id).filter(verdict__in=[Outcome.ACCEPT, Outcome.UNCOVERED])
    return _hold(taken, "writer's work recalled")


@transaction.atomic
def set_banned(enrolment: Enrolment, user: User, banned: bool, note: str) -> None:
    """Ban a writer from the whole project and end their open leases, or lift the ban."""
    enrolments = list(enrolment.participant.enrolments.order_by("pk"))
    for each in enrolments:
        work.lock(each)
    Participant.objects.filter(pk=enrolment.participant_id).update(banned=banned)
    leases = Lease.objects.filter(enrolment__in=enrolments)
    if banned:
        work.release(leases.filter(state__in=[Lease.State.OPEN, Lease.State.EXPIRED]))
    else:
        work.recount(leases)
    log(enrolment.pool.project_id, user, "banned" if banned else "lifted the ban on", note, enrolment)


@transaction.atomic
def draw_spot_check(corpus: Corpus, confidence: float, margin: float, seed: int) -> SpotCheck:
    from ctrlsum.stats import sample_size  # scipy loads only in a process that needs it.

    population = list(accepted(corpus).values_list("pk", flat=True))
    if not population:
        raise Refused("No summary is accepted yet, so there is nothing to sample.")
    check = corpus.spot_checks.create(
        population=len(population), confidence=confidence, margin=margin, seed=seed
    )
    drawn = random.Random(seed).sample(population, sample_size(len(population), confidence, margin))
    links = SpotCheck.summaries.through
    links.objects.bulk_create([links(spotcheck=check, summary_id=pk) for pk in drawn], work.BATCH)
    return check


@transaction.atomic
def _hold(summaries: Iterable[Summary], source: str) -> int:
    held = list(summaries)
    for summary in held:
        writing.set_verdict(summary, Outcome.REVIEW, source)
    return len(held)
