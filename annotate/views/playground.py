import random

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotate.actions.experiments import play
from annotate.formats.articles import MAX_ARTICLE
from annotate.forms.modelling import PlayForm
from annotate.models import Corpus
from annotate.queries.modelling import play_scope
from annotate.views.base import corpus_page, number, researcher
from ctrlsum.control.entity import names
from modelsvc.models import Job

MAX_NAMES = 30


def playground(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    texts = corpus.articles.order_by("pk").values_list("text", flat=True)
    text = texts.filter(pk=number(request.GET.get("article"))).first()
    if text is None:
        text = texts[random.randrange(count)] if (count := texts.count()) else ""
    form = PlayForm(initial={"article": text, "systems": ["default", request.GET.get("system", "lead-3")]})
    page = "playground/playground.html"
    return corpus_page(request, corpus, "Generate", page, form=form, names=names(text)[:MAX_NAMES])


@require_POST
def entities(request: HttpRequest) -> HttpResponse:
    found = names(request.POST.get("article", "")[:MAX_ARTICLE])[:MAX_NAMES]
    return render(request, "playground/names.html", {"names": found})


def outputs(request: HttpRequest) -> HttpResponse:
    """A POST starts the systems; the answer polls with GET until they have ended."""
    user, form = researcher(request), PlayForm(request.POST or None)
    if form.is_valid():
        play(user.pk, form.cleaned_data["systems"], form.request)
    jobs = [] if form.errors else list(Job.objects.filter(scope=play_scope(user.pk)).order_by("pk"))
    return render(request, "playground/outputs.html", {"form": form, "plays": jobs})
