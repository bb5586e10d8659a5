"""Recruiting for a campaign or a study, and paying for it."""

from contextlib import nullcontext
from typing import Any

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import crowd, pay
from annotate.errors import Refused
from annotate.formats.prolific import read_export
from annotate.forms.crowd import ExportForm, RecruitForm, RejectForm
from annotate.models import Bonus, Pool, Recruitment
from annotate.queries.crowd import Line, ledger, outlook, started
from annotate.queries.work import progress
from annotate.views.access import researcher
from annotate.views.base import corpus_page, download, log, number, paginate
from modelsvc.models import Job


def _page(request: HttpRequest, pool: Pool, template: str, **context: object) -> HttpResponse:
    stage = "Write" if pool.kind == Pool.Kind.WRITING else "Rate"
    return corpus_page(request, pool.owner.corpus, stage, template, pool=pool, **context)


def terms(request: HttpRequest, pk: int) -> HttpResponse:
    pool = get_object_or_404(Pool, pk=pk)
    if getattr(pool.owner, "provenance", ""):
        raise Refused("These ratings were not collected here, so nobody can be recruited for them.")
    known: Any = Recruitment.objects.filter(pool=pool).values().first() or {}
    form = RecruitForm.of(request, frozen=started(pool), initial=known | {"cap": pool.units_per_person or 5})
    if form.is_valid():
        with form.refusals():
            data = dict(form.cleaned_data)
            crowd.recruit(pool, researcher(request), data.pop("cap"), data.pop("token"), data)
            return redirect("crowd", pk)
    return _page(request, pool, "crowd/terms.html", form=form, frozen=started(pool))


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    if not (recruitment := Recruitment.objects.filter(pool=pk).first()):
        return redirect("terms", pk)
    upload, reject = ExportForm.of(request), RejectForm(request.POST if "reject" in request.POST else None)
    if request.method == "POST" and not upload.errors and not reject.errors:
        with upload.refusals() if upload.is_bound else nullcontext():
            _act(request, recruitment, upload, reject)
            return redirect(recruitment)
    book = ledger(recruitment)
    bonuses = Bonus.objects.filter(visit__recruitment=recruitment)
    search = request.GET.get("q", "").strip().casefold()
    lines = [x for x in book.lines if not search or search in _names(x)]
    return _page(
        request,
        recruitment.pool,
        "crowd/overview.html",
        recruitment=recruitment,
        book=book,
        outlook=outlook(recruitment, book),
        progress=progress(recruitment.pool),
        page=paginate(
            request,
            sorted(
                lines,
                key=lambda x: (not (x.discrepancy or x.visit.error), x.visit.status != "AWAITING REVIEW"),
            ),
            200,
        ),
        differing=sum(bool(line.discrepancy) for line in book.lines),
        unsure=bonuses.filter(state=Bonus.State.SENDING)
        .values("batch")
        .annotate(total=Sum("amount"), people=Count("pk")),
        crowd_jobs=Job.objects.filter(scope=recruitment.scope)
        .exclude(state=Job.State.DONE)
        .order_by("-pk")[:3],
        stranded=bonuses.filter(state=Bonus.State.QUEUED).exists()
        and not Job.objects.filter(scope=recruitment.scope, kind="bonuses", state__in=Job.ACTIVE),
        upload=upload,
        reject=reject,
    )


def _act(request: HttpRequest, recruitment: Recruitment, upload: ExportForm, reject: RejectForm) -> None:
    data, user = request.POST, researcher(request)
    if upload.is_valid():
        with upload.saved() as path:
            messages.success(
                request, f"Submissions read: {crowd.reconcile(recruitment, read_export(path), live=False):,}."
            )
    elif "approve" in data or reject.is_valid():
        body = reject.body() if reject.is_bound else {"action": "APPROVE"}
        pay.decide(recruitment, [number(pk) for pk in data.getlist("visit")], body, user)
    elif "pay" in data or "promised" in data:
        pay.pay_owed(recruitment, number(data.get("pay") or data.get("promised")), user, top_up="pay" in data)
    elif "send" in data:
        pay.send_queued(recruitment)
    elif "batch" in data:
        pay.settle(recruitment, data["batch"].replace("\0", ""), "paid" in data, user)
    elif recruitment.prolific_study:
        crowd.start_sync(recruitment)


def _names(line: Line) -> list[str]:
    visit = line.visit
    pseudonym = visit.enrolment.participant.pseudonym if visit.enrolment else ""
    return [name.casefold() for name in (pseudonym, visit.code, visit.person, visit.submission)]


def payments(request: HttpRequest, pk: int) -> HttpResponse:
    """For paying by other means. It has the recruiter's ids, so it is no part of any dataset."""
    from ctrlsum.stats.tables import Table

    recruitment = get_object_or_404(Recruitment, pool=pk)
    rows = tuple(
        (
            x.visit.code,
            x.visit.person or _names(x)[0].upper(),
            str(x.tasks),
            *(f"{n / 100:.2f}" for n in (recruitment.reward * x.completed, x.bonuses, x.owed)),
        )
        for x in ledger(recruitment).lines
        if x.payable
    )
    log(request, "downloaded the payments", recruitment.pool.owner.name)
    header = ("code", "participant", "tasks", "reward", "bonuses so far", "bonus owed")
    return download(Table("", header, rows).csv(), f"{recruitment.pool.owner.name} payments", "csv")
