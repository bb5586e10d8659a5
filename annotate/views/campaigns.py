from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotate.actions import launching, review
from annotate.actions.campaigns import create_campaign
from annotate.designs.instructions import length_in_words
from annotate.forms.campaigns import CampaignFileForm
from annotate.forms.writing import CampaignForm, NoteForm
from annotate.models import Campaign, Corpus, Enrolment, Event, Pool
from annotate.queries import installation, summaries
from annotate.queries.check_effects import stops
from annotate.queries.corpora import with_progress
from annotate.queries.policies import offered_policies, policy_warning
from annotate.queries.skipped_checks import skipped_notice
from annotate.queries.work import progress
from annotate.views.access import researcher
from annotate.views.base import corpus_page, log, paginate, plain_text


def campaigns(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = get_object_or_404(Corpus, pk=pk)
    if "usual_instructions" in request.GET:
        return plain_text(CampaignForm(request.GET, corpus=corpus, policies={}).usual_instructions())
    name = f"Campaign {corpus.campaigns.count() + 1}"
    form = CampaignForm.of(
        request,
        corpus=corpus,
        policies=offered_policies(corpus),
        warning=policy_warning(corpus.policy),
        initial={"name": name, "source": request.GET.get("source")},
    )
    if form.is_valid():
        with form.refusals():
            is_draft = form.cleaned_data["draft"]
            created = create_campaign(corpus, form.plan(), opens_when_ready=not is_draft)
            log(request, "drafted a campaign" if is_draft else "opened", created.name)
            return redirect(created)
    upload = CampaignFileForm.of(request)
    if upload.is_valid():
        with upload.refusals():
            created = create_campaign(corpus, upload.plan(corpus))
            log(request, "imported a campaign’s design", created.name)
            messages.success(request, "This is a draft. Look it over, and open it.")
            return redirect("campaign_articles", created.pk)
    rows = with_progress(corpus.campaigns.order_by("-pk"))
    return corpus_page(
        request,
        corpus,
        "Write",
        "campaigns/list.html",
        needs=installation.CHECKS,
        form=form,
        upload=upload,
        campaigns=rows,
    )


def campaign(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Campaign, pk=pk)
    return corpus_page(
        request,
        found.corpus,
        "Write",
        "campaigns/campaign.html",
        needs=installation.CHECKS,
        campaign=found,
        policy_warning=policy_warning(found.policy),
        skipped_notice=skipped_notice(found),
        stops=stops(found),
        length=length_in_words(found.summary_length),
        progress=progress(found.pool),
        verdicts=summaries.tally(summaries.of_campaign(summaries.counted(found.corpus), found)),
        page=paginate(request, summaries.writers(found.pool), 50),
    )


@require_POST
def set_open(request: HttpRequest, pk: int) -> HttpResponse:
    pool = get_object_or_404(Pool, pk=pk)
    launching.set_open(pool, "open" in request.POST, researcher(request))
    return redirect(pool.owner)


def writer(request: HttpRequest, pk: int) -> HttpResponse:
    enrolment = get_object_or_404(Enrolment, pk=pk, pool__kind=Pool.Kind.WRITING)
    form = NoteForm(request.POST or None)
    if form.is_valid():
        if "recall" in request.POST:
            messages.success(request, f"Summaries sent for review: {review.hold_writer(enrolment)}.")
        else:
            review.set_banned(
                enrolment, researcher(request), "ban" in request.POST, form.cleaned_data["note"]
            )
        return redirect("writer", pk)
    theirs = summaries.written_by(enrolment.participant_id)
    return corpus_page(
        request,
        enrolment.pool.campaign.corpus,
        "Write",
        "campaigns/writer.html",
        form=form,
        enrolment=enrolment,
        writer=enrolment.participant,
        verdicts=summaries.tally(theirs),
        checks=summaries.check_tallies(theirs),
        page=paginate(request, summaries.listed(theirs)),
        events=Event.objects.filter(enrolment__participant=enrolment.participant_id)
        .select_related("user", "enrolment__participant")
        .order_by("-pk"),
    )
