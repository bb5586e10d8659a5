"""Changing a campaign: editing a draft, cloning, adding to one that has opened, and dropping an article."""

from dataclasses import dataclass, replace

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import campaign_tasks, campaigns, chat_texts, counting, work
from annotate.actions.campaign_tasks import Chosen
from annotate.actions.projects import log
from annotate.designs.campaign_plan import MAX_WRITERS_PER_ARTICLE, CampaignPlan
from annotate.errors import Refused
from annotate.models import Campaign, Corpus, Lease, Pool, Slot, Task, Unit
from annotate.queries import own_requests
from annotate.queries.campaigns import briefs_in, live_tasks, plan_of, topic_set_of, version_of
from ctrlsum.stats.wording import count


@dataclass(frozen=True)
class More:
    """What a researcher wants added to a campaign."""

    articles: int = 0
    # More writers for each article, old and new.
    writers: int = 0
    # These three say where new articles come from, as in a `CampaignPlan`.
    imported_pairs: bool = False
    only_new: bool = False
    seed: int = 0


def _locked(campaign: Campaign, seen: str = "") -> Campaign:
    """The campaign as it is now. `seen` is the `version_of` it that the researcher's page showed."""
    Corpus.objects.select_for_update(no_key=True).get(pk=campaign.corpus_id)
    work.lock_pool(campaign.pool_id)
    campaign = Campaign.objects.select_related("pool", "corpus").get(pk=campaign.pk)
    if seen and seen != version_of(campaign):
        raise Refused(
            "The campaign was changed while your page was open, so nothing was saved. "
            "Look at it in another tab. If you still want your change, send this again."
        )
    return campaign


def _as_it_is(campaign: Campaign) -> Chosen:
    return Chosen([(task.article_id, task.briefs) for task in live_tasks(campaign)], campaign.topic_model)


@transaction.atomic
def edit_draft(
    campaign: Campaign, plan: CampaignPlan, user: User | None, *, keep_tasks: bool = False, seen: str = ""
) -> Campaign:
    """Build a draft again. Its link and its crowd's terms stay, and it then waits to be opened."""
    campaign = _locked(campaign, seen)
    if campaign.pool.state != Pool.State.DRAFT:
        raise Refused("This campaign has been opened, so its design is fixed. A clone can be edited.")
    kept = _as_it_is(campaign) if keep_tasks else None
    if keep_tasks:
        plan = replace(
            plan, own_requests=campaign.requests, summaries_per_article=campaign.summaries_per_article
        )
    # The old tasks go first, so that a new draw does not leave their articles out.
    campaign.pool.units.all().delete()
    campaign.opens_when_ready = False
    campaigns.build(campaign, plan, kept or campaign_tasks.choose(campaign.corpus, plan))
    log(campaign.pool.project_id, user, "edited a draft campaign", campaign.name)
    return campaign


@transaction.atomic
def clone(campaign: Campaign, name: str, user: User | None) -> Campaign:
    """A draft with the same design, articles and topics. It has no writers, and no terms for a crowd."""
    campaign = _locked(campaign)
    pool = Pool(project_id=campaign.pool.project_id, kind=Pool.Kind.WRITING)
    copy = Campaign(corpus=campaign.corpus, pool=pool, opens_when_ready=False)
    campaigns.build(copy, replace(plan_of(campaign), name=name), _as_it_is(campaign))
    log(pool.project_id, user, "cloned a campaign", f"“{campaign.name}” as “{name}”")
    return copy


@transaction.atomic
def extend(campaign: Campaign, more: More, user: User | None, seen: str = "") -> str:
    """Add to a campaign, open it again if it was closed, and say what was added."""
    campaign = _locked(campaign, seen)
    if campaign.pool.state == Pool.State.DRAFT:
        raise Refused("This campaign is still a draft, so edit it instead.")
    added = []
    if more.writers > 0:
        _add_writers(campaign.pool, more.writers)
        added.append(f"{count(more.writers, 'writer')} for each article")
    if more.articles > 0:
        found = _add_articles(campaign, more)
        added.append(count(found, "article") + (", as no more qualify" if found < more.articles else ""))
    if not added:
        raise Refused("Say how many articles or writers to add.")
    said = " and ".join(added)
    log(campaign.pool.project_id, user, "added to a campaign", f"{campaign.name}: {said}")
    if campaign.pool.state == Pool.State.CLOSED:
        work.set_open(campaign.pool, True)
        log(campaign.pool.project_id, user, "opened", campaign.name)
    return said


def _add_writers(pool: Pool, each: int) -> None:
    if pool.answers_per_unit + each > MAX_WRITERS_PER_ARTICLE:
        raise Refused(
            f"An article can have at most {MAX_WRITERS_PER_ARTICLE} writers, "
            f"and these have {pool.answers_per_unit}."
        )
    pool.answers_per_unit += each
    pool.save(update_fields=["answers_per_unit"])
    # A dropped article gets its slots too, in case it is put back.
    slots = [
        Slot(pool=pool, unit_id=unit, free=not withdrawn)
        for unit, withdrawn in pool.units.order_by("pk").values_list("pk", "withdrawn")
        for _ in range(each)
    ]
    Slot.objects.bulk_create(slots, work.BATCH)
    # Answers that came too late for a slot may have one now.
    work.recount(Lease.objects.filter(enrolment__pool=pool, state=Lease.State.SURPLUS))


def _add_articles(campaign: Campaign, more: More) -> int:
    left_out = set(campaign.tasks.values_list("article", flat=True))
    if more.only_new:
        left_out |= campaign_tasks.articles_of_campaigns(campaign.corpus)
    if campaign.requests:
        requests = own_requests.draw(
            campaign.corpus,
            campaign.requests,
            articles=more.articles,
            summaries_per_article=campaign.summaries_per_article,
            left_out=left_out,
            seed=more.seed,
        )
    else:
        requests = _more_topics(campaign, more, left_out)
    campaign_tasks.store(campaign, requests)
    campaigns.start_preparing(campaign)
    chat_texts.start(campaign)
    return len({article_id for article_id, _ in requests})


def _more_topics(campaign: Campaign, more: More, left_out: set[int]) -> list[campaign_tasks.Request]:
    """They come from the campaign's own topic model, and its topics keep the wording that they have in it."""
    topic_set = topic_set_of(campaign)
    assert topic_set, "A topic model cannot be deleted while a campaign uses it."
    briefs = campaign_tasks.current_briefs(topic_set)
    own = {brief.number: brief for brief in briefs_in(campaign.tasks.all())}
    if topic_set.artifact_id != campaign.topic_model_id:
        # The set has been seeded again, and the campaign's checks may not know its other topics.
        briefs = {number: brief for number, brief in briefs.items() if number in own}
    briefs = {number: own.get(number, brief) for number, brief in briefs.items()}
    requests = campaign_tasks.candidates(topic_set, more.imported_pairs, briefs, left_out)
    if not requests:
        others = " or another campaign" if more.only_new else ""
        raise Refused(
            f"Every article that qualifies is already in this{others or ' campaign'}. Under Topics, keep "
            "more topics or lower the thresholds. Articles that were uploaded after a model was fitted "
            "need a new model, and so a new campaign."
        )
    drawn = campaign_tasks.sample(requests, more.articles, more.seed)
    return campaign_tasks.with_first_topics(drawn, campaign.summaries_per_article)


@transaction.atomic
def drop(task: Task, reason: str, user: User | None) -> None:
    """Nobody is given the article any more. What was written for it is kept and paid, and does not count."""
    assert task.campaign
    campaign = _locked(task.campaign)
    if not reason.strip():
        raise Refused("Say why the article is dropped.")
    if not live_tasks(campaign).exclude(pk=task.pk).exists():
        raise Refused("This is the campaign’s last article. Close or archive the campaign instead.")
    if Task.objects.filter(pk=task.pk, dropped_because="").update(dropped_because=reason):
        counting.withdraw(Unit.objects.filter(task=task))
        note = f"{task.article.key}, from {campaign.name}: {reason}"
        log(campaign.pool.project_id, user, "dropped an article", note)


@transaction.atomic
def put_back(task: Task, user: User | None) -> None:
    assert task.campaign
    campaign = _locked(task.campaign)
    if Task.objects.filter(pk=task.pk).exclude(dropped_because="").update(dropped_because=""):
        counting.put_back(Unit.objects.filter(task=task))
        log(campaign.pool.project_id, user, "put an article back", f"{task.article.key}, in {campaign.name}")
