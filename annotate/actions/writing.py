"""A writer's submission, and what the filters' findings do to it."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace

from django.db import transaction
from django.utils.translation import gettext

from annotate.actions import drafts, finishing, work
from annotate.designs.draft import Save
from annotate.errors import Refused
from annotate.formats.typing_notes import write_note
from annotate.models import Check, Enrolment, Fingerprint, Lease, Submission, Summary, Task, Verdict
from annotate.models.writing import Outcome
from annotate.queries.signs import with_signs
from annotate.queries.summaries import MAX_ANSWERS, may_revise
from ctrlsum.checks import Finding, Policy, Typing, doubt, fingerprints
from modelsvc import jobs


@transaction.atomic
def submit(
    lease: Lease,
    number: int,
    texts: Sequence[str],
    typing: Sequence[Typing | None] = (),
    declined: Collection[int] = (),
) -> None:
    """Store a task's summaries and start their checks. The writer keeps the slot while the checks run.

    `declined` has the numbers, from 1, of the requests that the writer says the article does not cover.
    """
    task = lease.unit.task
    if len(texts) != len(task.topics):
        raise ValueError(f"This task takes {len(task.topics)} summaries, not {len(texts)}.")
    typing = _as_agreed(task, typing or [None] * len(texts))
    # The payload uses the page's field names, because it is also the first draft of a revision.
    answers = {f"summary{which}": text for which, text in enumerate(texts, 1)}
    answers |= {f"declined{which}": "yes" for which in declined}
    payload = answers | {
        f"typing{which}": write_note(typed) for which, typed in enumerate(typing, 1) if typed
    }
    work.lock(lease.enrolment)
    work.reload(lease)
    if number > MAX_ANSWERS + 1:
        raise Refused(gettext("These summaries have had their final verdict and can no longer be revised."))
    # A revision that arrives after a final verdict is stored, but does not replace the summaries.
    replaces = number == 1 or may_revise(lease)
    if not work.submit(lease, number, payload, seat=replaces):
        first = lease.answers.get(number=number).payload
        if {name: text for name, text in first.items() if not name.startswith("typing")} != answers:
            raise Refused(
                gettext("Other text was already sent for this article, from another window. Yours is below.")
            )
        return
    if not replaces:
        return
    lease.submissions.update(current=False)
    assignment = hashlib.sha256(f"{lease.enrolment.key}:{lease.pk}".encode()).hexdigest()[:30].upper()
    submission = lease.submissions.create(
        corpus_id=task.article.corpus_id,
        task=task,
        key=assignment,
        assignment=assignment,
    )
    for which, (text, typed) in enumerate(zip(texts, typing, strict=True), 1):
        if which in declined:
            submission.summaries.create(which=which, text="", declined=True)
        else:
            submission.summaries.create(which=which, text=text, typing=asdict(typed) if typed else None)
    index_for_reuse(submission.summaries.all())
    jobs.enqueue(
        "check", title="Check a submission", scope=submission.corpus.checks_scope, submission_id=submission.pk
    )
    if number == 1:
        finishing.finish_if_done(lease.enrolment)
    else:
        finishing.add_revising_time(lease.enrolment)


def _as_agreed(task: Task, typing: Sequence[Typing | None]) -> Sequence[Typing | None]:
    """A record of growth is kept only where writers were told of it."""
    if task.campaign and task.campaign.record_growth:
        return typing
    return [replace(typed, growth=()) if typed else None for typed in typing]


@transaction.atomic
def submit_page(
    lease: Lease,
    number: int,
    texts: Sequence[str],
    typing: Sequence[Typing | None],
    page: Save,
    declined: Collection[int] = (),
) -> bool:
    """Submit a page's summaries, unless that would drop text that another window has saved.

    In that case all the texts are kept in the draft for the writer to choose from, and the result is False.
    """
    if drafts.hold_back(lease, number, page):
        return False
    submit(lease, number, texts, typing, declined)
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
    findings = with_signs(submission, findings, policy)
    summaries = list(submission.summaries.all())
    for summary in summaries:
        if summary.declined:
            # It takes no effort to decline a whole task, so a person looks at such an answer.
            is_whole_task = all(each.declined for each in summaries)
            summary.filter_verdict = Outcome.REVIEW if is_whole_task else Outcome.UNCOVERED
            summary.save(update_fields=["filter_verdict"])
        else:
            store_findings(summary, findings[summary.which], policy)
        # If a reviewer has decided already, their verdict stands.
        if summary.verdict == Outcome.PENDING:
            set_verdict(summary, summary.filter_verdict, _source(policy))
    settle(submission)
    if submission.lease and submission.lease.submissions.filter(pk__gt=submission.pk).exists():
        look_again(submission.lease, policy)


def look_again(lease: Lease, policy: Policy) -> None:
    """Add the signs of a chatbot that came to light after these summaries were judged.

    What only the filters had accepted then goes to a reviewer. Call it inside a transaction.
    """
    work.lock(lease.enrolment)
    for submission in lease.submissions.order_by("pk"):
        summaries = [summary for summary in submission.summaries.all() if summary.checks.exists()]
        before = {
            summary.which: [check.finding for check in summary.checks.filter(current=True).order_by("pk")]
            for summary in summaries
        }
        after = with_signs(submission, before, policy)
        for summary in summaries:
            if after[summary.which] == before[summary.which]:
                continue
            store_findings(summary, after[summary.which], policy)
            is_unread = summary.verdict == Outcome.ACCEPT and not summary.reviews.exists()
            if is_unread and summary.filter_verdict == Outcome.REVIEW:
                set_verdict(summary, Outcome.REVIEW, _source(policy))


def _source(policy: Policy) -> str:
    return f"{Verdict.FILTERS} ({policy.name} policy)"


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
