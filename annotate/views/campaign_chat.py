"""The page on which a campaign gets a chat model to compare its writers' texts with."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import chat_texts
from annotate.forms.campaigns import ChatChoiceForm
from annotate.models import Campaign
from annotate.queries.campaigns import live_tasks
from annotate.queries.chat import chat_settings
from annotate.queries.chat_texts import progress_of
from annotate.views.access import researcher
from annotate.views.allowances import cap_context
from annotate.views.base import corpus_page
from ctrlsum.checks import chatbot


def compare(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    form = ChatChoiceForm.of(request, campaign=campaign)
    if form.is_valid():
        with form.refusals():
            name = form.cleaned_data["model"]
            chat_texts.choose(
                campaign, name, chat_settings(campaign.pool.project_id, name), researcher(request)
            )
            return redirect("campaign_chat", pk)
    allowance = getattr(campaign, "allowance", None)
    caps = cap_context(request, allowance, campaign.chat_job, lambda: chat_texts.quotes(campaign))
    if (cap_form := caps.get("cap_form")) and cap_form.is_valid():
        with cap_form.refusals():
            chat_texts.allow(campaign, cap_form.cleaned_data["cap"], researcher(request))
            return redirect("campaign_chat", pk)
    asked, failed = progress_of(campaign)
    return corpus_page(
        request,
        campaign.corpus,
        "Write",
        "campaigns/chat.html",
        campaign=campaign,
        form=form,
        has_rule=chatbot.CHECK.name in campaign.policy["rules"],
        tasks=live_tasks(campaign).count(),
        asked=asked,
        failed=failed,
        **caps,
    )
