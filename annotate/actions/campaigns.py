"""Creating a campaign, and preparing it for its writers."""

from collections.abc import Collection
from dataclasses import asdict

from django.db import transaction

from annotate.actions import campaign_tasks, chat_texts, languages, work
from annotate.designs.campaign_plan import INSTRUCTIONS as INSTRUCTIONS  # Defined here in release 0.1.
from annotate.designs.campaign_plan import CampaignPlan as CampaignPlan
from annotate.designs.instructions import usual_instructions
from annotate.models import Article, Campaign, Corpus, Pool, TopicSet
from annotate.queries import installation
from annotate.queries.campaigns import briefs_in
from modelsvc import jobs

Plan = CampaignPlan  # Its name in release 0.1.


def open_campaign(corpus: Corpus, plan: CampaignPlan) -> Campaign:
    """Create the campaign. It opens once a job has prepared its articles for the checks."""
    return create_campaign(corpus, plan, opens_when_ready=True)


@transaction.atomic
def create_campaign(corpus: Corpus, plan: CampaignPlan, *, opens_when_ready: bool = False) -> Campaign:
    """Create a draft, which can be edited until it is opened."""
    installation.require(installation.CHECKS)
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    pool = Pool(project=corpus.project, kind=Pool.Kind.WRITING)
    campaign = Campaign(corpus=corpus, pool=pool, opens_when_ready=opens_when_ready)
    build(campaign, plan, campaign_tasks.choose(corpus, plan))
    return campaign


def build(campaign: Campaign, plan: CampaignPlan, chosen: campaign_tasks.Chosen) -> None:
    """Store a campaign that has no tasks yet, with its pool and its tasks."""
    pool = campaign.pool
    pool.answers_per_unit = plan.writers_per_article
    pool.units_per_person = plan.tasks_per_writer
    pool.lease_minutes = plan.lease_minutes
    pool.save()
    campaign.name = plan.name
    campaign.language = languages.known(campaign.corpus)
    campaign.instructions = plan.instructions or usual_instructions(
        plan.own_requests, plan.summaries_per_article, plan.length, campaign.language
    )
    campaign.own_requests = asdict(plan.own_requests) if plan.own_requests else None
    campaign.summaries_per_article = plan.summaries_per_article
    campaign.length = asdict(plan.length)
    campaign.forbid_pasting = plan.forbid_pasting
    campaign.record_growth = plan.record_growth
    campaign.policy = plan.policy.to_json()
    campaign.topic_model = chosen.topic_model
    campaign.save()
    campaign_tasks.store(campaign, chosen.requests)
    if not campaign.waits_for_topic_model:
        start_preparing(campaign)
    chat_texts.start(campaign)


def start_preparing(campaign: Campaign) -> None:
    title = f"Prepare the articles of “{campaign.name}”"
    jobs.enqueue("prepare_campaign", title=title, scope=campaign.corpus.scope, campaign_id=campaign.pk)


def give_seeded_model(topic_set: TopicSet, numbers: Collection[int]) -> None:
    """Give a new model, which has these topics, to the campaigns that were waiting for it."""
    for campaign in topic_set.corpus.campaigns.filter(topic_model=None, own_requests__isnull=True):
        if all(brief.number in numbers for brief in briefs_in(campaign.tasks.all())):
            Campaign.objects.filter(pk=campaign.pk, topic_model=None).update(topic_model=topic_set.artifact)
            start_preparing(campaign)


def open_if_waiting(campaign: Campaign) -> None:
    """Open a prepared campaign, unless it is being kept as a draft. Call it inside a job's `finish`."""
    pool = Pool.objects.select_for_update(no_key=True).filter(pk=campaign.pool_id).first()
    waiting = Campaign.objects.filter(pk=campaign.pk, opens_when_ready=True).first()
    if pool and pool.state == Pool.State.DRAFT and waiting and not waiting.waits_for_topic_model:
        work.set_open(pool, True)


def store_features(article_id: int, features: object) -> None:
    """Keep what the checks need of an article, so that no writer waits for it to be computed."""
    Article.objects.filter(pk=article_id).update(features=features)
