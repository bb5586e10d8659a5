import random

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotate.actions.experiments import play
from annotate.formats.articles import MAX_ARTICLE
from annotate.forms.modelling import PlayForm
from annotate.models import Corpus
from annotate.queries.modelling import play_scope
from annotate.views.access import member, require_hub_systems
from annotate.views.base import corpus_page, number
from ctrlsum.control.entity import names
from modelsvc.models import Job

MAX_NAMES = 30


def playground(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    texts = corpus.articles.order_by("pk").values_list("text", flat=True)
    text = texts.filter(pk=number(request.GET.get("article"))).first()
    if text is None:
        text = texts[random.randrange(count)] if (count := texts.count()) else ""
    form = PlayForm(
        project_id=corpus.project_id,
        initial={"article": text, "systems": ["default", request.GET.get("system", "lead-3")]},
    )
    page = "playground/playground.html"
    return corpus_page(request, corpus, "Generate", page, form=form, names=names(text)[:MAX_NAMES])


@require_POST
def entities(request: HttpRequest, pk: int) -> HttpResponse:
    found = names(request.POST.get("article", "")[:MAX_ARTICLE])[:MAX_NAMES]
    return render(request, "playground/names.html", {"names": found})


def outputs(request: HttpRequest, pk: int) -> HttpResponse:
    """A POST starts the systems; the answer polls with GET until they have ended."""
    me = member(request)
    form = PlayForm(request.POST or None, project_id=me.project_id)
    if form.is_valid():
        with form.refusals():
            require_hub_systems(me, form.cleaned_data["systems"])
            play(me, form.cleaned_data["systems"], form.request)
    jobs = [] if form.errors else list(Job.objects.filter(scope=play_scope(me)).order_by("pk"))
    return render(request, "playground/outputs.html", {"form": form, "plays": jobs})
