from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.actions.training import discard, start_training
from annotate.forms.modelling import TrainForm
from annotate.models import Corpus, Training
from annotate.queries import installation
from annotate.queries.modelling import training_articles
from annotate.views.access import require_hub_names, researcher
from annotate.views.base import corpus_page
from modelsvc import artifacts


def trainings(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = TrainForm.of(request)
    if form.is_valid():
        with form.refusals():
            require_hub_names(researcher(request), [form.recipe.backbone, form.recipe.tagger])
            return redirect(start_training(corpus, form.cleaned_data["name"], form.recipe))
    return corpus_page(
        request,
        corpus,
        "Generate",
        "training/list.html",
        needs=installation.TRAINING,
        form=form,
        trainings=corpus.trainings.select_related("job").defer("curve").order_by("-pk"),
        examples=training_articles(corpus).filter(split="train").count(),
    )


def training(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Training.objects.select_related("job", "artifact"), pk=pk)
    if "discard" in request.POST:
        discard(found)
        return redirect("trainings", found.corpus_id)
    # This changes whenever the live part of the page would look different.
    mark = f"{found.job and found.job.state}-{found.progress.get('stage')}-{found.progress.get('step')}"
    folder = found.artifact and artifacts.local(found.artifact)
    context: dict[str, Any] = {"training": found, "mark": mark, "folder": folder}
    if "seen" in request.GET:
        unchanged = request.GET["seen"] == mark
        return HttpResponse(status=204) if unchanged else render(request, "training/live.html", context)
    return corpus_page(request, found.corpus, "Generate", "training/training.html", **context)
