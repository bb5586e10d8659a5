from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions.outputs import import_outputs, start_generation
from annotate.forms.corpus import GenerateForm, OutputsForm
from annotate.models import Corpus, System
from annotate.views.base import corpus_page, paginate


def systems(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    generate, upload = GenerateForm.of(request), OutputsForm.of(request)
    if generate.is_valid():
        start_generation(corpus, **generate.cleaned_data)
        return redirect("systems", pk)
    if upload.is_valid():
        with upload.refusals(), upload.saved() as path:
            messages.success(request, str(import_outputs(path, corpus.name)))
            return redirect("systems", pk)
    rows = corpus.systems.annotate(count=Count("outputs")).order_by("pk")
    return corpus_page(
        request, corpus, "Generate", "systems/list.html", generate=generate, upload=upload, systems=rows
    )


def system(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(System, pk=pk)
    page = paginate(request, found.outputs.order_by("pk"))
    return corpus_page(request, found.corpus, "Generate", "systems/system.html", system=found, page=page)
