"""What a campaign asks for, and the way between a campaign and its design file."""

from collections import Counter
from collections.abc import Collection, Iterator

from django.db.models import Count, Q, QuerySet, Sum
from django.db.models.functions import Left

from annotate.designs import rules
from annotate.designs.campaign_plan import CampaignPlan, ListedTask, ListedTopic
from annotate.errors import Refused
from annotate.formats.campaign_file import read_campaign, write_campaign
from annotate.formats.newts import Brief
from annotate.models import Campaign, Corpus, Lease, Task, TopicSet
from annotate.queries.access import digest
from annotate.queries.policies import stored_policy


def live_tasks(campaign: Campaign) -> QuerySet[Task]:
    """Those that have not been dropped, in the order in which they are handed out."""
    return campaign.tasks.filter(dropped_because="").order_by("pk")


def plan_of(campaign: Campaign) -> CampaignPlan:
    """The plan that would make this campaign again, with the articles that it asks for now."""
    tasks = tuple(
        _listed_task(key, topics)
        for key, topics in live_tasks(campaign).values_list("article__key", "topics")
    )
    return CampaignPlan(
        name=campaign.name,
        instructions=campaign.instructions,
        policy=stored_policy(campaign.policy),
        writers_per_article=campaign.pool.answers_per_unit,
        tasks_per_writer=campaign.pool.units_per_person,
        lease_minutes=campaign.pool.lease_minutes,
        own_requests=campaign.requests,
        summaries_per_article=campaign.summaries_per_article,
        length=campaign.summary_length,
        forbid_pasting=campaign.forbid_pasting,
        record_growth=campaign.record_growth,
        tasks=tasks,
    )


def _listed_task(key: str, topics: list[dict]) -> ListedTask:
    if topics[0]["tid"] is None:
        return ListedTask(key, requests=tuple(topic["phrases"] for topic in topics if topic["phrases"]))
    return ListedTask(key, tuple(map(_listed, topics)))


def _listed(stored: dict) -> ListedTopic:
    return ListedTopic(stored["tid"], stored["words"], stored["phrases"], stored["sentence"])


def design_file(campaign: Campaign) -> str:
    """The text of a TOML file with the campaign's whole design. It holds no article's text and no summary."""
    return write_campaign(plan_of(campaign))


def plan_from_file(corpus: Corpus, text: str, name: str = "The design file") -> CampaignPlan:
    """Read a design file for this corpus.

    Raises `Refused`, with a message that begins with `name` and gives the place and the cause.
    """
    with rules.at(name):
        plan = read_campaign(text)
        article_ids(corpus, plan.tasks)
    return plan


def article_ids(corpus: Corpus, tasks: Collection[ListedTask]) -> dict[str, int]:
    """The corpus's articles by key. Refuses if one of the tasks names another."""
    ids = dict(corpus.articles.values_list("key", "pk"))
    if missing := list(dict.fromkeys(task.article for task in tasks if task.article not in ids)):
        more = f", nor {len(missing) - 1:,} more of those listed" if len(missing) > 1 else ""
        raise Refused(f"This corpus has no article “{missing[0]}”{more}. Upload the articles first.")
    return ids


def topic_set_of(campaign: Campaign) -> TopicSet | None:
    """Where its topics came from. Only a seeded set ever gets a newer model than its campaigns have."""
    if campaign.own_requests:
        return None
    sets = campaign.corpus.topic_sets
    same_model = sets.exclude(artifact=None).filter(artifact=campaign.topic_model_id)
    return same_model.first() or sets.filter(origin=TopicSet.Origin.SEEDED).first()


def briefs_in(tasks: QuerySet[Task]) -> Iterator[Brief]:
    for topics in tasks.values_list("topics", flat=True).iterator():
        for topic in topics:
            yield Brief(**topic)


def topics_asked(campaign: Campaign) -> list[tuple[Brief, int]]:
    """Each topic with its number of articles, the commonest first."""
    return Counter(briefs_in(live_tasks(campaign))).most_common()


def listed_tasks(campaign: Campaign, search: str = "") -> QuerySet[Task]:
    """For the campaign's page: each task with its article's opening, and how its writers have fared."""
    tasks = campaign.tasks.all()
    if search:
        tasks = tasks.filter(Q(article__key=search) | Q(article__text__icontains=search))
    skipped = Q(unit__leases__state=Lease.State.RELEASED, unit__leases__answer_count=0)
    rejected = Q(unit__leases__usable=False, unit__leases__answer_count__gt=0)
    return tasks.annotate(
        key=Left("article__key", 200),
        opening=Left("article__text", 160),
        done=Count("unit__leases", filter=Q(unit__leases__state=Lease.State.DONE)),
        skipped=Count("unit__leases", filter=skipped),
        rejected=Count("unit__leases", filter=rejected),
    ).order_by("pk")


def version_of(campaign: Campaign) -> str:
    """This changes whenever the design does, so that an edit of an older design can be refused."""
    pool = campaign.pool
    tasks = live_tasks(campaign).aggregate(count=Count("pk"), ids=Sum("pk"))
    numbers = (pool.answers_per_unit, pool.units_per_person, pool.lease_minutes)
    task = (campaign.summary_length, campaign.forbid_pasting, campaign.record_growth)
    return digest(repr((campaign.name, campaign.instructions, numbers, tasks, task)))[:16]
