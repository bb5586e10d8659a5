from collections import defaultdict

from django.contrib import messages
from django.db.models.functions import Left
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.actions import topics
from annotate.errors import Refused
from annotate.forms.topics import FitForm, KeepForm, LoadForm, SelectionForm, TopicForm
from annotate.models import Article, Corpus, Topic, TopicSet
from annotate.queries import installation
from annotate.queries.topics import selection, topic_sets
from annotate.views.access import researcher
from annotate.views.base import corpus_page, one_of, paginate, plot
from ctrlsum.topics import default_topic_count


def models(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    fit = FitForm.of(request, initial={"counts": default_topic_count(corpus.articles.count())})
    load = LoadForm.of(request)
    if fit.is_valid():
        with fit.refusals():
            topics.start_fitting(corpus, **fit.cleaned_data)
            return redirect("topics", pk)
    if load.is_valid():
        if not researcher(request).is_superuser:
            raise Refused(
                "A gensim model's files can run code, so only the site's administrator may load one."
            )
        with load.refusals():
            topics.start_loading(corpus, **load.cleaned_data)
            return redirect("topics", pk)
    sets = list(topic_sets(corpus))
    compare = len({each.k for each in sets if each.origin == TopicSet.Origin.FITTED}) > 1  # type: ignore[attr-defined]
    return corpus_page(
        request,
        corpus,
        "Topics",
        "topics/models.html",
        needs=installation.TOPICS,
        fit=fit,
        load=load,
        is_administrator=researcher(request).is_superuser,
        sets=sets,
        compare=compare,
    )


def coherence(request: HttpRequest, pk: int, extension: str) -> HttpResponse:
    from ctrlsum.stats.plots import coherence_plot

    npmi = defaultdict(list)
    fitted = Topic.objects.filter(topic_set__corpus=pk, topic_set__origin=TopicSet.Origin.FITTED)
    for topic_set, score in fitted.order_by("topic_set").values_list("topic_set", "npmi"):
        npmi[topic_set].append(score or 0)
    if not npmi:
        raise Http404
    by_count = {len(scores): scores for scores in npmi.values()}
    return plot(coherence_plot(by_count, one_of(extension, ("svg", "pdf"))), "coherence", extension)


def workbench(request: HttpRequest, pk: int) -> HttpResponse:
    topic_set = get_object_or_404(TopicSet, pk=pk)
    keep = KeepForm.of(request)
    select = SelectionForm.of(request, initial={"each": topic_set.each, "together": topic_set.together})
    if keep.is_valid():
        topics.keep_best(topic_set, **keep.cleaned_data)
        return redirect(topic_set)
    if select.is_valid():
        with select.refusals():
            topics.select(topic_set, **select.cleaned_data)
            messages.success(request, "The articles are selected. A campaign can now ask writers for them.")
            return redirect("campaigns", topic_set.corpus_id)
    # The order must not depend on anything that the page edits, or topics would move between its pages.
    page = paginate(request, topic_set.topics.order_by("-npmi", "number"), 20)
    stored = {"each": topic_set.each, "together": topic_set.together}
    thresholds = stored | getattr(select, "cleaned_data", {})
    examples = Article.objects.filter(pk__in=[pk for topic in page for pk in topic.examples])
    openings = dict(examples.annotate(opening=Left("text", 120)).values_list("pk", "opening"))
    return corpus_page(
        request,
        topic_set.corpus,
        "Topics",
        "topics/workbench.html",
        topic_set=topic_set,
        keep=keep,
        select=select,
        page=page,
        topics=[(topic, [(pk, openings[pk]) for pk in topic.examples]) for topic in page],
        selection=selection(topic_set, **thresholds),
    )


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    form = SelectionForm(request.GET)
    if not form.is_valid():
        raise Http404
    found = selection(get_object_or_404(TopicSet, pk=pk), **form.cleaned_data)
    return render(request, "topics/selection.html", {"selection": found})


@require_POST
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=pk)
    form = TopicForm(request.POST)
    if not form.is_valid():
        raise Refused(form.problems())
    typed, kept = form.cleaned_data, "kept" in request.POST
    topics.edit_topic(topic, **typed, kept=kept)
    if typed["seen"] is None:
        return HttpResponse("Saved", headers={"HX-Trigger": "topic-saved"})
    # The next edit is based on what this window shows, which may lack another window's changes.
    shown = Topic(pk=pk, phrases=typed["phrases"], sentence=typed["sentence"], kept=kept)
    response = render(request, "topics/saved.html", {"topic": shown})
    response["HX-Trigger"] = "topic-saved"
    return response
