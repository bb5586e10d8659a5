"""The collected summaries: the list, the review queue, spot checks and the export."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotate.actions import review
from annotate.errors import Refused
from annotate.forms.writing import NoteForm
from annotate.models import Campaign, Corpus, SpotCheck, Summary
from annotate.models.writing import Outcome
from annotate.queries import counting, summaries
from annotate.queries.corpora import stuck_checks
from annotate.queries.datasets import fits_newts
from annotate.queries.growth import growth_line
from annotate.views.access import researcher
from annotate.views.base import corpus_page, number, one_of, paginate

REQUEST_KINDS = {"topic": "Topic", "question": "Query", "entity": "Entity", "none": "No request"}


def collected(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    campaign = _campaign(request, corpus)
    rows = summaries.current(corpus)
    if request.GET.get("versions") == "all":
        rows = Summary.objects.filter(submission__corpus=corpus)
    if (verdict := request.GET.get("verdict")) in Outcome.values:
        rows = summaries.counted(corpus).filter(verdict=verdict)
    rows = summaries.of_campaign(rows, campaign)
    if (filtered := request.GET.get("filters")) in Outcome.values:
        rows = rows.filter(filter_verdict=filtered).order_by("-doubt", "pk")
    check = request.GET.get("check", "")
    if check.isidentifier():
        rows = rows.filter(
            checks__name=check, checks__current=True, checks__outcome__in=["flag", "fail"]
        ).order_by("-doubt", "pk")
    return corpus_page(
        request,
        corpus,
        "Review",
        "review/list.html",
        campaign=campaign,
        verdicts=summaries.tally(summaries.of_campaign(summaries.counted(corpus), campaign)),
        page=paginate(request, summaries.listed(rows)),
        stuck=stuck_checks(corpus),
        fits_newts=fits_newts(corpus),
        unaudited=summaries.unaudited(corpus).exists(),
    )


def queue(request: HttpRequest, pk: int) -> HttpResponse:
    """Redirect to the next summary. `skip` counts the skipped ones, which stay at the head of the queue."""
    corpus = get_object_or_404(Corpus, pk=pk)
    sample = _sample(request, corpus.pk)
    campaign = _campaign(request, corpus)
    waiting = summaries.unread(sample) if sample else summaries.review_queue(corpus, campaign)
    skip = number(request.GET.get("skip"))
    if following := waiting[skip : skip + 1].first():
        return redirect(reverse("summary", args=[following.pk], query=request.GET.dict() | {"queue": "1"}))
    messages.success(request, "That was the last one in the queue.")
    return redirect(sample or _address("summaries", pk, campaign))


def summary(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(
        Summary.objects.select_related("submission__task__article", "submission__corpus"), pk=pk
    )
    corpus = found.submission.corpus
    sample = _sample(request, corpus.pk)
    if sample and not sample.summaries.filter(pk=pk).exists():
        raise Refused("This summary is not in that spot check.")
    campaign = _campaign(request, corpus)
    form = NoteForm(request.POST or None)
    if form.is_valid():
        accept = one_of(request.POST.get("decision"), ("accept", "reject")) == "accept"
        seen = number(request.POST["seen"]) if "seen" in request.POST else None
        with form.refusals():
            review.decide(found, researcher(request), accept, form.cleaned_data["note"], sample, seen)
            if "queue" in request.GET:
                return redirect(reverse("queue", args=[corpus.pk], query=request.GET))
            return redirect(_address("summary", pk, campaign))
    # The history is read first, so that `seen` never names a verdict that is newer than the page.
    history = list(found.verdicts.order_by("pk"))
    found.refresh_from_db(fields=["verdict"])
    checks = list(found.checks.filter(current=True).order_by("pk"))
    task = found.submission.task
    context = {
        "corpus": corpus,
        "summary": found,
        "checks": checks,
        "concerns": [check for check in checks if check.outcome != "pass"],
        "hints": [check for check in checks if check.outcome == "pass" and check.passages],
        "request_kind": REQUEST_KINDS[task.control],
        "siblings": list(found.submission.summaries.exclude(pk=pk)),
        "growth": growth_line(found),
        "versions": summaries.earlier_versions(found),
        "has_sign": any(check.for_reviewers and check.outcome != "pass" for check in checks),
        "chat_text": task.chat_texts[found.which - 1] if task.chat_texts else "",
        "too_late": summaries.revisions_too_late(found),
        "latest": summaries.latest_version(found),
        "form": form,
        "history": history,
        "seen": history[-1].pk if history else 0,
        "not_counted": counting.reason_for(found.submission.lease) if found.submission.lease else None,
        "overruled": summaries.overruled(corpus, researcher(request)).select_related("submission__task")[:10],
        "notes": found.reviews.exclude(note="").select_related("user").order_by("pk"),
        "sample": sample,
        "waiting": (summaries.unread(sample) if sample else summaries.review_queue(corpus, campaign)).count(),
        "of_campaign": campaign,
        "list_address": _address("summaries", corpus.pk, campaign),
        "skip": number(request.GET.get("skip")) + 1,
    }
    return render(request, "review/summary.html", context)


def _sample(request: HttpRequest, corpus_id: int) -> SpotCheck | None:
    pk = number(request.GET.get("sample"))
    return get_object_or_404(SpotCheck, pk=pk, corpus=corpus_id) if pk else None


def _campaign(request: HttpRequest, corpus: Corpus) -> Campaign | None:
    """The one campaign that the list or the queue is kept to, if any."""
    pk = number(request.GET.get("campaign"))
    return get_object_or_404(Campaign, pk=pk, corpus=corpus) if pk else None


def _address(route: str, pk: int, campaign: Campaign | None) -> str:
    return reverse(route, args=[pk], query={"campaign": campaign.pk} if campaign else None)
