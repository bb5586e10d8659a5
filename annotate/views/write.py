"""The writer's pages. They show the checks' reasons and marked passages, but never a score."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotate.actions import drafts, work, writing
from annotate.designs.instructions import length_rule
from annotate.formats.articles import MAX_SUMMARY
from annotate.forms.summaries import SummariesForm
from annotate.models import Enrolment, Lease, Pool, Recruitment, Task, Visit
from annotate.models.writing import Outcome
from annotate.queries import counting, summaries
from annotate.queries.live_hints import hints
from annotate.queries.work import cap_reached, drafts_left_behind, has_skipped, task_position
from annotate.views import drafts as autosave
from annotate.views.base import number
from annotate.views.entry import ask_consent
from annotate.views.participants import idle, personal

writer = personal(Pool.Kind.WRITING)
# A task's verdict is the first of these that any of its summaries has. If none has one, it is accepted.
VERDICT_ORDER = (Outcome.PENDING, Outcome.REJECT, Outcome.REVIEW, Outcome.ACCEPT)


def _numbers(task: Task, *, declinable: bool = False) -> list[int]:
    """The numbers of the task's boxes, or of those whose request the article might not cover."""
    return [which for which, brief in enumerate(task.briefs, 1) if brief.is_typed or not declinable]


def _fields(task: Task) -> autosave.DraftFields:
    names = [f"summary{which}" for which in _numbers(task)]
    names += [f"declined{which}" for which in _numbers(task, declinable=True)]
    return autosave.DraftFields(names, notes=[f"typing{which}" for which in _numbers(task)])


def _form(task: Task, data: QueryDict | None = None) -> SummariesForm:
    assert task.campaign
    declinable, length = _numbers(task, declinable=True), task.campaign.summary_length
    return SummariesForm(data, count=len(task.topics), may_decline=declinable, length=length)


@writer
def next_task(request: HttpRequest, enrolment: Enrolment) -> HttpResponse:
    if page := ask_consent(request, enrolment):
        return page
    if lease := work.claim(enrolment):
        query = {"freed": "1"} if "finish" in request.POST else {}
        return redirect(reverse("task", args=[enrolment.key, lease.pk], query=query))
    theirs = summaries.written_by(enrolment.participant_id).filter(submission__lease__enrolment=enrolment)
    written = summaries.as_writer_sees(theirs)
    rejected = {summary.submission.lease for summary in written if summary.verdict == Outcome.REJECT}
    return idle(
        request,
        enrolment,
        summaries=written,
        left_behind=drafts_left_behind(enrolment),
        skipped=has_skipped(enrolment),
        checking=any(summary.verdict == Outcome.PENDING for summary in written),
        to_revise=[lease for lease in rejected if lease and summaries.may_revise(lease)],
    )


@writer
def task(request: HttpRequest, lease: Lease) -> HttpResponse:
    asked = lease.unit.task
    if request.method != "POST":
        return _show(request, lease, _form(asked))
    if "leave" in request.POST:
        return _skip(request, lease)
    answer = number(request.POST.get("number"))
    page = autosave.submitted(request, lease, _fields(asked))
    if "skip" in request.POST:
        drafts.hold_back(lease, answer, page)
        if not drafts.of(lease).has_text([f"summary{which}" for which in _numbers(asked)]):
            return _skip(request, lease)
        return _show(request, lease, _form(asked), confirm_skip=True)
    form = _form(asked, request.POST)
    if not form.is_valid():
        return _show(request, lease, form, held_back=drafts.hold_back(lease, answer, page))
    with form.refusals():
        typing = [form.typing(which) for which in form.numbers]
        if not writing.submit_page(lease, answer, form.texts, typing, page, form.declined):
            return _show(request, lease, form, held_back=True)
        return redirect("task", lease.enrolment.key, lease.pk)
    return _show(request, lease, form)


@writer
@require_POST
def draft(request: HttpRequest, lease: Lease) -> HttpResponse:
    asked = lease.unit.task
    marks = {}
    for name in (f"summary{which}" for which in _numbers(asked)):
        marks[name] = hints(asked, request.POST.get(name, "").replace("\r\n", "\n")[:MAX_SUMMARY])
    return autosave.save(request, lease, _fields(asked), marks=marks)


def _skip(request: HttpRequest, lease: Lease) -> HttpResponse:
    writing.skip(lease)
    following = lease.enrolment.get_absolute_url()
    if "HX-Request" in request.headers:
        return HttpResponseClientRedirect(following)
    return redirect(following)


def _show(request: HttpRequest, lease: Lease, form: SummariesForm, **notices: bool) -> HttpResponse:
    enrolment = lease.enrolment
    lease.refresh_from_db(fields=["state", "answer_count", "draft", "draft_revision", "draft_versions"])
    submission = lease.submissions.filter(current=True).first()
    sent = summaries.as_writer_sees(submission.summaries.all()) if submission else []
    verdicts = {summary.verdict for summary in sent}
    verdict = next((each for each in VERDICT_ORDER if each in verdicts), Outcome.ACCEPT if sent else "")
    may_revise = verdict != Outcome.PENDING and summaries.may_revise(lease)
    wants_to_revise = verdict == Outcome.REJECT or "revise" in request.GET
    values = form.data if form.is_bound else lease.draft
    kept = drafts.of(lease).kept
    boxes = [
        {
            "which": which,
            "brief": brief,
            "summary": sent[which - 1] if sent else None,
            "text": values.get(f"summary{which}", ""),
            "typing": values.get(f"typing{which}", ""),
            "declined": values.get(f"declined{which}", ""),
            "errors": form.errors.get(f"summary{which}"),
            "too_late": summaries.revisions_too_late(sent[which - 1]) if sent else [],
            "unsent": [version.text for version in kept if version.name == f"summary{which}"],
        }
        for which, brief in enumerate(lease.unit.task.briefs, 1)
    ]
    context: dict[str, Any] = {
        "lease": lease,
        "key": enrolment.key,
        "article": lease.unit.task.article,
        "recruitment": Recruitment.objects.filter(pool=enrolment.pool_id).first(),
        "visit": Visit.objects.filter(enrolment=enrolment).first(),
        "pool": enrolment.pool,
        "campaign": enrolment.pool.campaign,
        "position": task_position(lease),
        "left_behind": [each for each in drafts_left_behind(enrolment) if each != lease],
        "form": form,
        "boxes": boxes,
        "draft_state": autosave.state(lease, _fields(lease.unit.task)),
        "concerns": [check for summary in sent for check in summary.concerns],  # type: ignore[attr-defined]
        "verdict": verdict,
        "not_counted": counting.reason_for(lease) if sent else None,
        "past_the_cap": not sent and cap_reached(enrolment),
        "unused": lease.answer_count > lease.submissions.count(),
        "editing": form.is_bound or not sent or (may_revise and wants_to_revise),
        "may_revise": may_revise,
        "tries_left": summaries.MAX_ANSWERS - lease.answer_count,
        "length_rule": length_rule(enrolment.pool.campaign.summary_length),
        "control": lease.unit.task.control,
        "is_pair": len(sent) == 2 and not any(summary.declined for summary in sent),
        "max_characters": MAX_SUMMARY,
    }
    return render(request, "write/task.html", context | notices)
