"""The administrator's endpoints, and a project's chat models."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from annotate.actions import chat_presets
from annotate.actions import endpoints as changes
from annotate.errors import Refused
from annotate.forms.chat import ChangeEndpointForm, ChatPresetForm, NewEndpointForm
from annotate.forms.housekeeping import DeleteForm
from annotate.models import ChatPreset, ChatReply, Corpus, Endpoint
from annotate.queries.chat import is_cut_off
from annotate.views.access import require_hub_names, researcher
from annotate.views.base import corpus_page
from annotate.views.once import once
from annotate.views.refusals import refusal

ADMINISTRATOR_ONLY = "Only the site's administrator can see or change its endpoints."


@sensitive_post_parameters("key")
@once
def endpoints(request: HttpRequest) -> HttpResponseBase:
    if not researcher(request).is_superuser:
        return refusal(request, ADMINISTRATOR_ONLY, 403)
    if "forget" in request.POST:
        messages.success(request, f"Replies forgotten: {changes.forget_replies():,}.")
        return redirect("endpoints")
    form = NewEndpointForm.of(request)
    if form.is_valid():
        with form.refusals():
            _try_out(request, changes.add(**form.cleaned_data))
            return redirect("endpoints")
    context = {
        "form": form,
        "endpoints": Endpoint.objects.order_by("pk"),
        "replies": ChatReply.objects.count(),
    }
    return render(request, "chat/endpoints.html", context)


@sensitive_post_parameters("key")
@once
def endpoint(request: HttpRequest, pk: int) -> HttpResponseBase:
    if not researcher(request).is_superuser:
        return refusal(request, ADMINISTRATOR_ONLY, 403)
    found = get_object_or_404(Endpoint, pk=pk)
    removal = DeleteForm.of(request)
    if removal.is_valid():
        changes.remove(found)
        messages.success(request, f"Removed “{found.name}”, with its key.")
        return redirect("endpoints")
    form = ChangeEndpointForm.of(request, endpoint=found)
    if form.is_valid():
        with form.refusals():
            choices = {name: form.cleaned_data[name] for name in (*changes.LIMITS, "for_everyone")}
            changes.change(found, form.cleaned_data["key"] or None, **choices)
            _try_out(request, found)
            return redirect("endpoints")
    used_by = ChatPreset.objects.filter(data__endpoint=found.name, data__url=found.url).count()
    context = {"form": form, "removal": removal, "endpoint": found, "used_by": used_by}
    return render(request, "chat/endpoint.html", context)


def _try_out(request: HttpRequest, stored: Endpoint) -> None:
    try:
        messages.success(request, changes.try_out(stored))
    except Refused as problem:
        messages.warning(request, f"It is stored. {problem}")


def presets(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    return _edit(request, corpus, ChatPreset(project=corpus.project), "chat/presets.html")


def preset(request: HttpRequest, pk: int, preset_id: int) -> HttpResponse:
    """A chat model belongs to the project, and is edited from any of its corpora."""
    corpus = get_object_or_404(Corpus, pk=pk)
    found = get_object_or_404(corpus.project.chat_presets, pk=preset_id)
    if "delete" in request.POST:
        chat_presets.delete(found, researcher(request))
        messages.success(request, f"Deleted “{found.name}”. What it has written and judged stays.")
        return redirect("chat_presets", pk)
    return _edit(request, corpus, found, "chat/preset.html")


def _edit(request: HttpRequest, corpus: Corpus, edited: ChatPreset, template: str) -> HttpResponse:
    form = ChatPresetForm.of(request, preset=edited)
    if form.is_valid():
        with form.refusals():
            settings = form.settings()
            if not settings.endpoint:
                require_hub_names(researcher(request), [settings.model])
            chat_presets.save(edited, form.cleaned_data["name"], settings, researcher(request))
            messages.success(
                request, f"“{edited.name}” is on offer in experiments, the playground and studies."
            )
            return redirect("chat_presets", corpus.pk)
    rows = corpus.project.chat_presets.order_by("pk")
    cut_off = [each for each in rows if is_cut_off(each)]
    return corpus_page(
        request, corpus, "Outputs", template, form=form, preset=edited, presets=rows, cut_off=cut_off
    )
