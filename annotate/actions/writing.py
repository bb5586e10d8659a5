"""A writer's submission, and what the filters' findings do to it."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple

from django.db import transaction

from annotate.actions import drafts, finishing, work
from annotate.designs.draft import Save
from annotate.errors import Refused
from annotate.models import Check, Enrolment, Fingerprint, Lease, Submission, Summary, Verdict
from annotate.models.writing import Outcome
from annotate.queries.summaries import MAX_ANSWERS, may_revise
from ctrlsum.checks import Finding, Policy, Typing, doubt, fingerprints
from modelsvc import jobs


@transaction.atomic
def submit(
    lease: Lease, number: int, texts: Sequence[str], typing: Sequence[Typing | None] = (None, None)
) -> None:
    """Store two summaries and start their checks. The writer keeps the slot while the checks run."""
    # The payload uses the page's field names, because it is also the first draft of a revision.
    payload = {f"summary{which}": text for which, text in enumerate(texts, 1)}
    for which, typed in enumerate(typing, 1):
        if typed:
            payload[f"typing{which}"] = ",".join(map(str, astuple(typed)))
    work.lock(lease.enrolment)
    work.reload(lease)
    if number > MAX_ANSWERS + 1:
        raise Refused("These summaries have had their final verdict and can no longer be revised.")
    # A revision that arrives after a final verdict is stored, but does not replace the summaries.
    replaces = number == 1 or may_revise(lease)
    if not work.submit(lease, number, payload, seat=replaces):
        first = lease.answers.get(number=number).payload
        if [first["summary1"], first["summary2"]] != list(texts):
            raise Refused(
                "Other text was already sent for this article, from another window. Yours is below."
            )
        return
    if not replaces:
        return
    task = lease.unit.task
    lease.submissions.update(current=False)
    assignment = hashlib.sha256(f"{lease.enrolment.key}:{lease.pk}".encode()).hexdigest()[:30].upper()
    submission = lease.submissions.create(
        corpus_id=task.article.corpus_id,
        task=task,
        key=assignment,
        assignment=assignment,
    )
    for which, (text, typed) in enumerate(zip(texts, typing, strict=True), 1):
        submission.summaries.create(which=which, text=text, typing=asdict(typed) if typed else None)
    index_for_reuse(submission.summaries.all())
    jobs.enqueue(
        "check", title="Check a submission", scope=submission.corpus.checks_scope, submission_id=submission.pk
    )
    if number == 1:
        finishing.finish_if_done(lease.enrolment)
    else:
        finishing.add_revising_time(lease.enrolment)


@transaction.atomic
def submit_page(
    lease: Lease, number: int, texts: Sequence[str], typing: Sequence[Typing | None], page: Save
) -> bool:
    """Submit a page's summaries, unless that would drop text that another window has saved.

    In that case all the texts are kept in the draft for the writer to choose from, and the result is False.
    """
    if drafts.hold_back(lease, number, page):
        return False
    submit(lease, number, texts, typing)
    drafts.restart(lease, page)
    return True


def index_for_reuse(summaries: Iterable[Summary]) -> None:
    rows = [
        Fingerprint(summary=summary, value=value)
        for summary in summaries
        for value in fingerprints(summary.text)
    ]
    Fingerprint.objects.bulk_create(rows, work.BATCH)


@transaction.atomic
def skip(lease: Lease) -> None:
    work.lock(lease.enrolment)
    work.release(Lease.objects.filter(pk=lease.pk, state__in=[Lease.State.OPEN, Lease.State.EXPIRED]))


def store_findings(summary: Summary, findings: Sequence[Finding], policy: Policy) -> None:
    """Record what the filters found, leaving the summary's verdict alone."""
    summary.checks.update(current=False)
    Check.objects.bulk_create(
        Check(
            summary=summary,
            name=finding.name,
            outcome=finding.outcome,
            reason=finding.reason,
            passages=[asdict(passage) for passage in finding.passages],
            score=finding.score,
            signature=finding.signature,
        )
        for finding in findings
    )
    summary.filter_verdict, summary.doubt = policy.verdict(findings), doubt(findings)
    summary.save(update_fields=["filter_verdict", "doubt"])


def judge(submission: Submission, findings: Mapping[int, Sequence[Finding]], policy: Policy) -> None:
    """Give a writer's submission the filters' verdict. Call it inside a job's `finish`."""
    lock(submission)
    for summary in submission.summaries.all():
        store_findings(summary, findings[summary.which], policy)
        # If a reviewer has decided already, their verdict stands.
        if summary.verdict == Outcome.PENDING:
            set_verdict(summary, summary.filter_verdict, f"{Verdict.FILTERS} ({policy.name} policy)")
    settle(submission)


def set_verdict(summary: Summary, value: str, source: str) -> None:
    summary.verdict = value
    summary.save(update_fields=["verdict"])
    summary.verdicts.create(value=value, source=source)


def lock(submission: Submission) -> None:
    """Lock the writer, so that verdicts on a submission and its revisions happen one at a time."""
    if submission.lease:
        work.lock(submission.lease.enrolment)


def settle(submission: Submission) -> None:
    """Bring the writer's lease into line with the verdicts. Hold `lock`."""
    if not submission.lease_id or not Submission.objects.filter(pk=submission.pk, current=True).exists():
        return
    row = Lease.objects.filter(pk=submission.lease_id)
    lease = row.get()
    rejected = submission.summaries.filter(verdict=Outcome.REJECT)
    row.update(usable=not rejected.exists())
    if not rejected.exists():
        # Where the slot has gone to another writer, what a reviewer accepts counts beside theirs.
        if lease.state == Lease.State.OPEN or lease.unit.slots.filter(free=True).exists():
            work.restore(row.exclude(state=Lease.State.SURPLUS))
        work.recount(row)
    elif not rejected.exclude(reviews=None) and _gets_another_try(lease):
        work.reopen(lease)
    else:
        work.release(row.exclude(state=Lease.State.SURPLUS))


def _gets_another_try(lease: Lease) -> bool:
    """Whether the writer may revise. One who finished may, but one who was stopped or banned may not."""
    enrolment = lease.enrolment
    if enrolment.revoked or enrolment.participant.banned:
        return False
    return lease.answer_count < MAX_ANSWERS and enrolment.ended in ("", Enrolment.Ended.FINISHED)
