from contextlib import nullcontext

from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import systems as changes
from annotate.actions.experiments import start_experiment
from annotate.formats.mapped import Mapped
from annotate.forms.housekeeping import RenameForm, ReplaceOutputsForm
from annotate.forms.imports import OutputsForm
from annotate.forms.modelling import ExperimentForm
from annotate.models import Corpus, System
from annotate.queries import installation
from annotate.views.access import member, require_hub_systems, researcher
from annotate.views.base import corpus_page, paginate
from annotate.views.imports import receive


def systems(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    initial: dict[str, object] = {"split": "test" if corpus.trainings.exists() else ""}
    if installation.missing(installation.SUMMARIZERS):
        initial |= {"systems": ["lead-3"], "tasks": ["none"]}
    generate = ExperimentForm.of(request, project_id=corpus.project_id, initial=initial)
    upload = OutputsForm.of(request)
    if generate.is_valid():
        with (
            generate.refusals(),
            generate.saved() if generate.cleaned_data["file"] else nullcontext() as path,
        ):
            require_hub_systems(member(request), generate.cleaned_data["systems"])
            source = Mapped(path) if path else None
            experiment = start_experiment(corpus, generate.plan(), source)
            if source:
                messages.info(request, source.notes.in_brief(source.name))
            return redirect(experiment)
    if upload.is_valid():
        with upload.refusals():
            return receive(request, upload, corpus.project, corpus.name)
    experiments = corpus.experiments.select_related("job").defer("articles").order_by("-pk")
    rows = corpus.systems.annotate(count=Count("outputs")).order_by("pk")
    return corpus_page(
        request,
        corpus,
        "Generate",
        "systems/list.html",
        generate=generate,
        upload=upload,
        systems=rows,
        experiments=experiments,
    )


def system(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(System, pk=pk)
    rename, upload = RenameForm.of(request, name=found.name, longest=200), ReplaceOutputsForm.of(request)
    if rename.is_valid():
        with rename.refusals():
            changes.rename(found, rename.cleaned_data["name"], researcher(request))
            return redirect(found)
    if upload.is_valid():
        with upload.refusals(), upload.saved() as path:
            source = Mapped(path)
            messages.success(request, changes.replace_outputs(found, source, researcher(request)))
            messages.info(request, source.notes.in_brief(source.name))
            return redirect(found)
    return corpus_page(
        request,
        found.corpus,
        "Generate",
        "systems/system.html",
        system=found,
        page=paginate(request, found.outputs.annotate(article_key=F("article__key")).order_by("pk")),
        rename=rename,
        upload=upload,
        why_fixed=changes.why_fixed(found),
    )
