"""What a campaign asks for, its design file, and the pages that change it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotate.actions import campaign_edits
from annotate.forms.campaigns import DraftCampaignForm, DropForm, MoreWritingForm, ReplaceDesignForm
from annotate.models import Campaign, Pool, Task
from annotate.queries import summaries
from annotate.queries.campaigns import design_file, listed_tasks, live_tasks, topics_asked
from annotate.queries.check_effects import declined_requests
from annotate.views.access import researcher
from annotate.views.base import corpus_page, download, paginate, plain_text

# A column can give every article a request of its own.
TOPICS_SHOWN = 250


def articles(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    form = MoreWritingForm.of(request, campaign=campaign)
    if form.is_valid():
        with form.refusals():
            added = campaign_edits.extend(campaign, form.wanted(), researcher(request), form.version_seen)
            messages.success(request, f"Added {added}. The campaign is open.")
            return redirect("campaign_articles", pk)
    search = request.GET.get("q", "").replace("\0", "")[:200]
    tasks = listed_tasks(campaign, search)
    if only_unfinished := "unfinished" in request.GET:
        tasks = tasks.filter(dropped_because="", done__lt=campaign.pool.answers_per_unit)  # type: ignore[misc]
    asked, declined = topics_asked(campaign), declined_requests(campaign)
    return corpus_page(
        request,
        campaign.corpus,
        "Write",
        "campaigns/articles.html",
        campaign=campaign,
        form=form if form.is_bound or campaign.pool.state != Pool.State.DRAFT else None,
        page=paginate(request, tasks),
        search=search,
        only_unfinished=only_unfinished,
        articles=live_tasks(campaign).values("article").distinct().count(),
        topic_count=len(asked),
        topics=[(brief, count, declined[brief.phrases]) for brief, count in asked[:TOPICS_SHOWN]],
    )


def task(request: HttpRequest, pk: int) -> HttpResponse:
    """One article of a campaign, which can be read here before it is dropped."""
    found = get_object_or_404(Task.objects.exclude(campaign=None), pk=pk)
    assert found.campaign
    form = DropForm.of(request)
    if form.is_valid():
        with form.refusals():
            campaign_edits.drop(found, form.cleaned_data["reason"], researcher(request))
            messages.success(request, f"Dropped {found.article.key}.")
            return redirect("campaign_articles", found.campaign_id)
    if "put_back" in request.POST:
        campaign_edits.put_back(found, researcher(request))
        return redirect("campaign_task", pk)
    corpus = found.campaign.corpus
    return corpus_page(
        request,
        corpus,
        "Write",
        "campaigns/task.html",
        campaign=found.campaign,
        task=found,
        form=form,
        summaries=summaries.listed(summaries.current(corpus).filter(submission__task=found)),
        accepted=summaries.accepted(corpus).filter(submission__task=found).count(),
    )


def file(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    return download(design_file(campaign), campaign.name, "toml")


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=pk)
    if request.method != "POST" and campaign.pool.state != Pool.State.DRAFT:
        messages.info(
            request, "This campaign has been opened, so its design is fixed. A clone can be edited."
        )
        return redirect(campaign)
    if "usual_instructions" in request.GET:
        return plain_text(DraftCampaignForm(request.GET, campaign=campaign).usual_instructions())
    user = researcher(request)
    form = DraftCampaignForm.of(request, campaign=campaign)
    upload = ReplaceDesignForm.of(request, campaign=campaign)
    if form.is_valid():
        with form.refusals():
            campaign_edits.edit_draft(
                campaign, form.plan(), user, keep_tasks=form.keeps_tasks, seen=form.version_seen
            )
            return _saved(request, campaign)
    if upload.is_valid():
        with upload.refusals():
            campaign_edits.edit_draft(campaign, upload.plan(campaign.corpus), user, seen=upload.version_seen)
            return _saved(request, campaign)
    return corpus_page(
        request,
        campaign.corpus,
        "Write",
        "campaigns/edit.html",
        campaign=campaign,
        form=form,
        upload=upload,
    )


def _saved(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    messages.success(request, "The draft is saved. Open it when you are ready.")
    return redirect("campaign_articles", campaign.pk)
