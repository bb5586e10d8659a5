"""Recruiting for a campaign or a study, and paying for it."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import batches, crowd, pay
from annotate.errors import Refused
from annotate.formats.mapped import Mapped
from annotate.formats.prolific import read_export
from annotate.forms.crowd import ExportForm, RecruitForm, RejectForm
from annotate.models import Enrolment, PaymentBatch, Pool, Recruitment
from annotate.queries import payments as payment_queries
from annotate.queries.crowd import left_with_work, outlook, started, yet_to_consent
from annotate.queries.ledger import Line, ledger
from annotate.queries.work import progress
from annotate.views.access import researcher
from annotate.views.base import corpus_page, download, log, number, paginate

PEOPLE_ON_A_PAGE = 200


def _page(request: HttpRequest, pool: Pool, template: str, **context: Any) -> HttpResponse:
    stage = "Write" if pool.kind == Pool.Kind.WRITING else "Raters"
    return corpus_page(request, pool.owner.corpus, stage, template, pool=pool, **context)


def terms(request: HttpRequest, pk: int) -> HttpResponse:
    pool = get_object_or_404(Pool, pk=pk)
    if getattr(pool.owner, "provenance", ""):
        raise Refused("These ratings were not collected here, so nobody can be recruited for them.")
    known: Any = Recruitment.objects.filter(pool=pool).values().first() or {}
    frozen = started(pool)
    form = RecruitForm.of(request, frozen=frozen, initial=known | {"cap": pool.units_per_person or 5})
    if form.is_valid():
        with form.refusals():
            data = dict(form.cleaned_data)
            warnings = crowd.recruit(pool, researcher(request), data.pop("cap"), data.pop("token"), data)
            if late := ", ".join(form.typed_too_late()):
                warnings.append(
                    f"Someone consented while the page was open, so these were not changed: {late}."
                )
            for warning in warnings:
                messages.warning(request, warning)
            return redirect("crowd", pk)
    return _page(request, pool, "crowd/terms.html", form=form, frozen=frozen)


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    if not (recruitment := Recruitment.objects.filter(pool=pk).first()):
        return redirect("terms", pk)
    upload = ExportForm.of(request)
    reject = RejectForm(request.POST if "reject" in request.POST else None)
    if upload.is_valid():
        with upload.refusals(), upload.saved() as path:
            source = Mapped(path)
            count = crowd.reconcile(recruitment, read_export(source), live=False)
            messages.success(request, f"Submissions read: {count:,}.")
            messages.info(request, source.notes.in_brief(source.name))
            return redirect(recruitment)
    elif reject.is_valid():
        with reject.refusals():
            _decide(request, recruitment, reject.body())
            return redirect(recruitment)
    elif request.method == "POST" and not upload.is_bound and not reject.is_bound:
        _act(request, recruitment)
        return redirect(recruitment)
    return _page(
        request,
        recruitment.pool,
        "crowd/overview.html",
        upload=upload,
        reject=reject,
        **_facts(request, recruitment),
    )


def _facts(request: HttpRequest, recruitment: Recruitment) -> dict[str, Any]:
    book = ledger(recruitment)
    search = request.GET.get("q", "").strip().casefold()
    lines = [line for line in book.lines if not search or search in _names(line)]
    return {
        "recruitment": recruitment,
        "book": book,
        "outlook": outlook(recruitment, book),
        "progress": progress(recruitment.pool),
        "page": paginate(request, sorted(lines, key=_urgency), PEOPLE_ON_A_PAGE),
        "ticked": _ticked(request),
        "differing": sum(bool(line.discrepancy) for line in book.lines),
        "due_by_file": payment_queries.due(book, on_prolific=False),
        "due_on_prolific": payment_queries.due(book, on_prolific=True),
        "to_approve": sum(line.reward_owed for line in book.lines if line.visit.on_prolific),
        "batches": payment_queries.batches(recruitment),
        "unrecorded": payment_queries.unrecorded_rewards(recruitment),
        "unsure": payment_queries.unanswered_requests(recruitment),
        "unsent_bonuses": payment_queries.total_of(list(payment_queries.unsent_bonuses(recruitment))),
        "unsent_decisions": payment_queries.unsent_decisions(recruitment).count(),
        "crowd_jobs": payment_queries.jobs_to_watch(recruitment),
        "left": left_with_work(recruitment),
        "yet_to_consent": yet_to_consent(recruitment),
    }


def _act(request: HttpRequest, recruitment: Recruitment) -> None:
    """Do what the button that was pressed says. Its value is the sum or the batch that the page showed."""
    data, user = request.POST, researcher(request)
    if "make_batch" in data:
        batches.make(recruitment, number(data["make_batch"]), user, top_up=True)
    elif "make_batch_promised" in data:
        batches.make(recruitment, number(data["make_batch_promised"]), user, top_up=False)
    elif "record" in data:
        batches.record(recruitment, number(data["record"]), user)
    elif "undo" in data:
        batches.undo(recruitment, number(data["undo"]), user, was_paid=False)
    elif "undo_paid" in data:
        batches.undo(recruitment, number(data["undo_paid"]), user, was_paid=True)
    elif "record_earlier" in data:
        batches.record_earlier_rewards(recruitment, number(data["record_earlier"]), _ticked(request), user)
    elif "approve" in data:
        _decide(request, recruitment, {"action": "APPROVE"})
    elif "withdraw_decisions" in data:
        pay.withdraw_decisions(recruitment, user)
    elif "pay" in data:
        pay.pay_owed(recruitment, number(data["pay"]), user, top_up=True)
    elif "promised" in data:
        pay.pay_owed(recruitment, number(data["promised"]), user, top_up=False)
    elif "send" in data:
        pay.send_queued(recruitment, number(data["send"]))
    elif "withdraw_bonuses" in data:
        pay.withdraw_bonuses(recruitment, user)
    elif "batch" in data:
        pay.settle(recruitment, data["batch"].replace("\0", ""), "paid" in data, user)
    elif "count" in data:
        crowd.count_work(
            get_object_or_404(Enrolment, pool=recruitment.pool_id, pk=number(data["count"])), user
        )
        messages.success(request, "Their answers now count, except where others have taken their place.")
    elif recruitment.prolific_study:
        crowd.start_sync(recruitment)


def _decide(request: HttpRequest, recruitment: Recruitment, body: Mapping[str, str]) -> None:
    if not pay.decide(recruitment, _ticked(request), body, researcher(request)):
        messages.info(request, "Everyone who was ticked has had that decision already.")


def _ticked(request: HttpRequest) -> list[int]:
    return [number(pk) for pk in request.POST.getlist("visit")]


def _urgency(line: Line) -> int:
    if line.discrepancy or line.problem or line.overpaid:
        return 0
    return 1 if line.visit.status == "AWAITING REVIEW" else 2


def _names(line: Line) -> list[str]:
    visit = line.visit
    names = [visit.code, visit.person, visit.submission]
    if visit.enrolment:
        names += [visit.enrolment.participant.pseudonym, visit.enrolment.label]
    return [name.casefold() for name in names]


def payments(request: HttpRequest, pk: int) -> HttpResponse:
    """One batch's file, or the whole ledger. Both have the recruiter's ids, so they are in no dataset."""
    from ctrlsum.stats.tables import Table

    recruitment = get_object_or_404(Recruitment, pool=pk)
    name = recruitment.pool.owner.name
    if "batch" in request.GET:
        batch = get_object_or_404(recruitment.batches, number=number(request.GET["batch"]))
        if batch.state == PaymentBatch.State.UNDONE:
            raise Refused(f"Batch {batch.number} was undone, so nobody is to be paid from its file.")
        if batch.state == PaymentBatch.State.OPEN and batch.from_upgrade:
            raise Refused("These rewards may have been paid already. Say which, on the page, first.")
        table = Table("", payment_queries.BATCH_COLUMNS, tuple(payment_queries.batch_rows(batch)))
        action, filename = f"downloaded payment batch {batch.number}", f"{name} batch {batch.number}"
    else:
        table = Table(
            "", payment_queries.LEDGER_COLUMNS, tuple(payment_queries.ledger_rows(ledger(recruitment)))
        )
        action, filename = "downloaded the payments", f"{name} payments"
    log(request, action, name)
    return download(table.csv(), filename, "csv")
