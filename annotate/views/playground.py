import random
import re
import secrets

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from annotate.actions.playground import jobs_of, play
from annotate.errors import Refused
from annotate.formats.articles import MAX_ARTICLE
from annotate.forms.modelling import PlayForm
from annotate.models import Corpus
from annotate.queries import installation
from annotate.views.access import member, require_hub_systems
from annotate.views.base import corpus_page, number
from ctrlsum.control.entity import names

MAX_NAMES = 30


def playground(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    texts = corpus.articles.order_by("pk").values_list("text", flat=True)
    text = texts.filter(pk=number(request.GET.get("article"))).first()
    if text is None:
        text = texts[random.randrange(count)] if (count := texts.count()) else ""
    can_run_models = not installation.missing(installation.PLAYGROUND)
    ticked = [request.GET.get("system", "lead-3")]
    if can_run_models:
        ticked.insert(0, "default")
    initial = {"article": text, "systems": ticked, "faithfulness": can_run_models}
    form = PlayForm(project_id=corpus.project_id, initial=initial)
    context = {"form": form, "names": names(text)[:MAX_NAMES], "tab": secrets.token_hex(8)}
    return corpus_page(
        request, corpus, "Generate", "playground/playground.html", needs=installation.PLAYGROUND, **context
    )


@require_POST
def entities(request: HttpRequest, pk: int) -> HttpResponse:
    found = names(request.POST.get("article", "")[:MAX_ARTICLE])[:MAX_NAMES]
    return render(request, "playground/names.html", {"names": found})


def outputs(request: HttpRequest, pk: int) -> HttpResponse:
    """A POST starts the systems. The reply then polls with GET until they have finished."""
    membership = member(request)
    tab = request.POST.get("tab") or request.GET.get("tab", "")
    if not re.fullmatch("[0-9a-f]{0,16}", tab):
        raise Refused("This page is out of date. Reload it.")
    if request.method != "POST":
        plays = list(jobs_of(membership, tab))
        # A duplicated tab has the same name, so the poll also says which request it is waiting for.
        if "job" in request.GET and number(request.GET["job"]) not in [job.pk for job in plays]:
            raise Refused("A request from another tab has taken this one’s place. Ask again.")
        return render(request, "playground/outputs.html", {"plays": plays, "tab": tab})
    form, plays = PlayForm(request.POST, project_id=membership.project_id), []
    if form.is_valid():
        with form.refusals():
            require_hub_systems(membership, form.cleaned_data["systems"])
            data = form.cleaned_data
            plays = play(membership, data["systems"], form.request, tab, faithfulness=data["faithfulness"])
    return render(request, "playground/outputs.html", {"form": form, "plays": plays, "tab": tab})
