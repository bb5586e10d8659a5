from django.contrib import messages
from django.db.models import Q
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotate.actions import languages
from annotate.actions.projects import create_project
from annotate.forms.aspects import LanguageForm
from annotate.forms.imports import NewCorpusForm, NewEvaluationForm, UploadForm
from annotate.forms.projects import ProjectForm
from annotate.models import Article, Corpus, Enrolment, Pool, Role
from annotate.queries import corpora, doors, summaries
from annotate.queries.access import projects_of
from annotate.views.access import researcher
from annotate.views.base import corpus_page, paginate
from annotate.views.imports import receive, receive_outputs
from annotate.views.once import once


@once
def home(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    mine, owned = projects_of(user), projects_of(user, Role.OWNER)
    form, project = NewCorpusForm.of(request, projects=owned), ProjectForm.of(request)
    outputs_form = NewEvaluationForm.of(request, projects=owned)
    if outputs_form.is_valid():
        with outputs_form.refusals():
            return receive_outputs(request, outputs_form)
    if form.is_valid():
        with form.refusals():
            return receive(request, form, form.cleaned_data["project"], form.cleaned_data["name"])
    if project.is_valid():
        return redirect(create_project(project.cleaned_data["name"], user))
    visible = Corpus.objects.filter(project__in=mine).select_related("project", "topic_set").order_by("-pk")
    page = paginate(request, visible, 6)
    demo = Pool.objects.filter(project__in=owned).exclude(state=Pool.State.CLOSED)
    context = {
        "form": form if owned else None,
        "outputs_form": outputs_form if owned else None,
        "project_form": project,
        "projects": mine,
        "page": page,
        "corpora": [(corpus, doors.doors_in_use(corpus)) for corpus in page],
        "demo_campaign": demo.filter(campaign__corpus__is_demo=True).order_by("pk").first(),
        "demo_rater": Enrolment.objects.filter(pool__in=demo, pool__study__corpus__is_demo=True)
        .order_by("pk")
        .first(),
        "demo_results": Pool.objects.filter(project__in=mine, study__corpus__is_demo=True)
        .exclude(study__provenance="")
        .first(),
    }
    return render(request, "corpus/home.html", context)


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    in_use = doors.doors_in_use(corpus)
    return corpus_page(
        request,
        corpus,
        "",
        "corpus/overview.html",
        doors=in_use,
        door_names=[door.name for door in in_use],
        campaigns=corpora.with_progress(corpus.campaigns.order_by("-pk")),
        studies=corpora.with_progress(corpora.studies(corpus)),
        history=corpora.job_history(corpus),
    )


def articles(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    form = UploadForm.of(request)
    if form.is_valid():
        with form.refusals():
            return receive(request, form, corpus.project, corpus.name)
    language = LanguageForm.of(request, initial={"language": corpus.language})
    if language.is_valid():
        languages.choose(corpus, language.cleaned_data["language"], researcher(request))
        messages.success(
            request, "The language is set. Campaigns that have opened keep theirs for the checks."
        )
        return redirect("articles", pk)
    rows = corpus.articles.only("key", "corpus").annotate(opening=Left("text", 240)).order_by("pk")
    if search := request.GET.get("q", "").replace("\0", ""):
        rows = rows.filter(Q(text__icontains=search[:200]) | Q(key=search))
    return corpus_page(
        request,
        corpus,
        "Articles",
        "corpus/articles.html",
        form=form,
        language=language,
        page=paginate(request, rows),
        search=search,
    )


def article(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Article, pk=pk)
    written = summaries.listed(summaries.current(found.corpus).filter(submission__task__article=found))
    stage = "Outputs" if doors.evaluates(found.corpus) and not doors.collects(found.corpus) else "Articles"
    return corpus_page(request, found.corpus, stage, "corpus/article.html", article=found, summaries=written)
