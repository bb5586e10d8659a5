"""A corpus's aspects, with the articles that are suggested for each."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.actions import aspects
from annotate.errors import Refused
from annotate.forms.aspects import AspectsForm, BarForm
from annotate.models import Aspect, Corpus
from annotate.queries import installation
from annotate.queries.aspects import suggestion
from annotate.views.access import researcher
from annotate.views.base import corpus_page
from modelsvc.models import Job


def listed(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = AspectsForm.of(request)
    if form.is_valid():
        with form.refusals():
            aspects.add(corpus, form.cleaned_data["aspects"], researcher(request))
            return redirect("aspects", pk)
    if "match" in request.POST:
        installation.require(installation.TOPICS)
        aspects.start_matching(corpus)
        return redirect("aspects", pk)
    suggestions = [suggestion(aspect) for aspect in corpus.aspects.all()]
    articles = corpus.articles.count()
    return corpus_page(
        request,
        corpus,
        "Topics",
        "topics/aspects.html",
        needs=installation.TOPICS,
        form=form,
        suggestions=suggestions,
        is_matched=all(each.matched == articles for each in suggestions),
        is_matching=Job.objects.filter(
            scope=corpus.scope, kind="match_aspects", state__in=Job.ACTIVE
        ).exists(),
    )


@require_POST
def change(request: HttpRequest, pk: int, aspect_id: int) -> HttpResponse:
    aspect = Aspect.objects.filter(corpus=pk, pk=aspect_id).first()
    if "remove" in request.POST:
        if aspect:
            aspects.remove(aspect, researcher(request))
        return redirect("aspects", pk)
    if not aspect:
        raise Refused("This aspect has been removed.")
    form = BarForm(request.POST)
    if not form.is_valid():
        raise Refused(form.problems())
    aspects.set_bar(aspect, form.cleaned_data["bar"])
    if "HX-Request" not in request.headers:
        return redirect("aspects", pk)
    return render(request, "topics/bar_saved.html", {"suggestion": suggestion(aspect)})
