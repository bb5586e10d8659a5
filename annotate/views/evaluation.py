"""The pages of the Evaluate door that belong to no one study."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions.launching import launch
from annotate.forms.evaluation import EvaluationForm
from annotate.models import Corpus
from annotate.queries import corpora, evaluation
from annotate.views.access import researcher
from annotate.views.base import corpus_page


def start(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = EvaluationForm.of(request, corpus=corpus)
    if form.is_valid():
        with form.refusals():
            data, is_open = form.cleaned_data, "draft" not in request.POST
            study = launch(
                corpus, form.plan(), data["names"], researcher(request), panel=data["panel"], is_open=is_open
            )
            if is_open:
                messages.success(request, "The study is open. Send each rater their own link.")
            # Nobody who left the number of items alone needs to hear that their file had fewer.
            wanted = data["items"] if "items" in form.changed_data else None
            for caution in evaluation.cautions(study, wanted):
                messages.warning(request, caution)
            return redirect(study)
    sample = evaluation.first_outputs(corpus)
    return corpus_page(request, corpus, "Design", "corpus/evaluate.html", form=form, sample=sample)


def raters(request: HttpRequest, pk: int) -> HttpResponse:
    return _choose_study(request, pk, "Raters", "study")


def results(request: HttpRequest, pk: int) -> HttpResponse:
    return _choose_study(request, pk, "Results", "results")


def _choose_study(request: HttpRequest, pk: int, step: str, route: str) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    studies = corpora.with_progress(corpora.studies(corpus))
    return corpus_page(request, corpus, step, "corpus/studies.html", studies=studies, route=route)
