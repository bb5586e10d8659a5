"""The writer's pages. They get reasons and marked passages, and never a score."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotate.actions import work, writing
from annotate.formats.articles import MAX_SUMMARY
from annotate.forms.writing import SummariesForm
from annotate.models import Enrolment, Lease, Pool, Recruitment
from annotate.models.writing import Outcome
from annotate.queries import summaries
from annotate.views.base import number
from annotate.views.participants import idle, personal, save_draft
from ctrlsum.checks import MIN_SENTENCES, live_marks

writer = personal(Pool.Kind.WRITING)


@writer
def next_task(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    if lease := work.claim(enrolment):
        return redirect("task", enrolment.key, lease.pk)
    theirs = summaries.written_by(enrolment.participant_id).filter(submission__lease__enrolment=enrolment)
    return idle(request, enrolment, summaries=theirs.select_related("submission__lease"))


@writer
def task(request: HttpRequest, lease: Lease) -> HttpResponse:
    if "skip" in request.POST:
        writing.skip(lease)
        return redirect(lease.enrolment)
    form = SummariesForm(request.POST or None)
    if form.is_valid():
        with form.refusals():
            writing.submit(
                lease, number(request.POST.get("number")), form.texts, [form.typing(1), form.typing(2)]
            )
            return redirect("task", lease.enrolment.key, lease.pk)
    lease.refresh_from_db(fields=["state", "answer_count"])
    found = lease.unit.task
    submission = lease.submissions.filter(current=True).first()
    sent = list(summaries.listed(submission.summaries.all())) if submission else []
    verdicts = {summary.verdict for summary in sent}
    pending = Outcome.PENDING in verdicts
    may_revise = not pending and summaries.may_revise(lease)
    editing = (
        form.is_bound or not sent or (may_revise and (Outcome.REJECT in verdicts or "revise" in request.GET))
    )
    values = request.POST if form.is_bound else lease.draft
    boxes = [
        {
            "which": which,
            "brief": brief,
            "summary": sent[which - 1] if sent else None,
            "text": values.get(f"summary{which}", ""),
            "typing": values.get(f"typing{which}", ""),
            "errors": form.errors.get(f"summary{which}"),
        }
        for which, brief in enumerate(found.briefs, 1)
    ]
    context = {
        "lease": lease,
        "key": lease.enrolment.key,
        "article": found.article,
        "recruitment": Recruitment.objects.filter(pool=lease.enrolment.pool_id).first(),
        "campaign": lease.enrolment.pool.campaign,
        "form": form,
        "boxes": boxes,
        "concerns": [check for summary in sent for check in summary.concerns],  # type: ignore[attr-defined]
        "verdict": next(
            (v for v in (Outcome.PENDING, Outcome.REJECT, Outcome.REVIEW, Outcome.ACCEPT) if v in verdicts),
            "",
        ),
        "late": submission and submission.late,
        "unused": lease.answer_count > lease.submissions.count(),
        "editing": editing,
        "may_revise": may_revise,
        "tries_left": summaries.MAX_ANSWERS - lease.answer_count,
        "min_sentences": MIN_SENTENCES,
        "max_characters": MAX_SUMMARY,
    }
    return render(request, "write/task.html", context)


@writer
@require_POST
def draft(request: HttpRequest, lease: Lease) -> HttpResponse:
    article = lease.unit.task.article.text
    marks = {}
    for name in ("summary1", "summary2"):
        text = request.POST.get(name, "").replace("\r\n", "\n")[:MAX_SUMMARY]
        count, copied = live_marks(text, article)
        marks[name] = {"sentences": count, "copied": [text[span.start : span.end] for span in copied]}
    return save_draft(request, lease, [*marks, "typing1", "typing2"], marks=marks)
