"""The short way through the Evaluate door, and the pages that lead to one study among several."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions.launching import Invitation, launch
from annotate.forms.evaluation import EvaluationForm
from annotate.models import Corpus, Study
from annotate.queries import corpora, evaluation
from annotate.queries.links import personal_links
from annotate.views.access import researcher
from annotate.views.base import corpus_page


def start(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = EvaluationForm.of(request, corpus=corpus)
    if form.is_valid():
        with form.refusals():
            data, is_open = form.cleaned_data, "draft" not in request.POST
            invitation = Invitation(data["names"], data["panel"], data["first_come"])
            study = launch(corpus, form.plan(), invitation, researcher(request), is_open=is_open)
            # Nobody who left the number of items alone needs to hear that their file had fewer.
            wanted = data["items"] if "items" in form.changed_data else None
            for caution in evaluation.cautions(study, wanted):
                messages.warning(request, caution)
            return redirect("study_links", study.pk)
    return corpus_page(
        request,
        corpus,
        "Design",
        "corpus/evaluate.html",
        form=form,
        sample=evaluation.first_outputs(corpus),
        giveaways=evaluation.likely_giveaways(corpus),
    )


def links(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")
    return corpus_page(
        request,
        study.corpus,
        "Raters",
        "corpus/links.html",
        study=study,
        links=personal_links(study.pool, site),
        screens=study.pool.slots.filter(unit__withdrawn=False).count(),
        is_public=bool(settings.PUBLIC_URL),
        # A page that shows a job reloads when it ends, and the cautions about the new study would be lost.
        jobs=[],
    )


def raters(request: HttpRequest, pk: int) -> HttpResponse:
    return _choose_study(request, pk, "Raters", "study")


def results(request: HttpRequest, pk: int) -> HttpResponse:
    return _choose_study(request, pk, "Results", "results")


def _choose_study(request: HttpRequest, pk: int, step: str, route: str) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    studies = corpora.with_progress(corpora.studies(corpus)).order_by("pool__archived", "-pk")
    return corpus_page(request, corpus, step, "corpus/studies.html", studies=studies, route=route)
