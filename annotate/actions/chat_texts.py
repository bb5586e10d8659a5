"""Having a chat model do a campaign's tasks, so that writers' texts can be compared with its own."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions import work, writing
from annotate.actions.chat_calls import client_for, set_cap
from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import Allowance, Campaign, Lease, Task
from annotate.models.chat import ChatSettings
from annotate.queries.chat import Quote
from annotate.queries.chat_texts import calls_for, unasked
from annotate.queries.policies import live_policy
from ctrlsum.checks import chatbot
from modelsvc import jobs


def _locked(campaign: Campaign) -> Campaign:
    work.lock_pool(campaign.pool_id)
    return Campaign.objects.get(pk=campaign.pk)


@transaction.atomic
def choose(campaign: Campaign, name: str, settings: ChatSettings, user: User | None) -> None:
    """A model in the worker starts at once, and one at an endpoint waits for `allow`.

    It takes the place of any earlier model. The flags that the earlier one led to stay.
    """
    campaign = _locked(campaign)
    if chatbot.CHECK.name not in campaign.policy["rules"]:
        raise Refused(
            "This campaign's policy has no rule for the chatbot check, so nothing would be flagged."
        )
    if campaign.chat_job:
        jobs.cancel(campaign.chat_job)
    campaign.chat_name, campaign.chat, campaign.chat_job = name, asdict(replace(settings, prompts={})), None
    campaign.save(update_fields=["chat_name", "chat", "chat_job"])
    campaign.tasks.update(chat_texts=None)
    log(campaign.pool.project_id, user, "chose a chat model to compare with", f"{name}, for {campaign.name}")
    if settings.endpoint:
        Allowance.objects.update_or_create(campaign=campaign, defaults={"cap": None})
    else:
        Allowance.objects.filter(campaign=campaign).delete()
        start(campaign)


@transaction.atomic
def allow(campaign: Campaign, cap: int, user: User | None) -> None:
    campaign = _locked(campaign)
    if not campaign.chat_settings or not campaign.chat_settings.endpoint:
        raise Refused("The campaign's chat model has been changed, and needs no cap.")
    set_cap(campaign.allowance, cap, [campaign.chat_settings], campaign.pool.project_id, user)
    log(campaign.pool.project_id, user, "set a cap", f"{cap:,} tokens, for the chat model of {campaign.name}")
    start(campaign)


def start(campaign: Campaign) -> None:
    """Ask the model about the tasks that it has not seen, within its cap. Hold the pool's lock."""
    allowance = Allowance.objects.filter(campaign=campaign).first()
    if not campaign.chat or (allowance and allowance.cap is None):
        return
    if campaign.chat_job:
        jobs.cancel(campaign.chat_job)
    title = f"Ask {campaign.chat_name} to do the tasks of “{campaign.name}”"
    job = jobs.enqueue("chat_texts", title=title, scope=campaign.corpus.scope, campaign_id=campaign.pk)
    Campaign.objects.filter(pk=campaign.pk).update(chat_job=job)


def quotes(campaign: Campaign) -> list[Quote]:
    """What the tasks that are left would use."""
    if not (settings := campaign.chat_settings):
        return []
    calls = (call for task in unasked(campaign).iterator(200) for call in calls_for(campaign, task))
    estimate = client_for(settings, campaign.pool.project_id).estimate(calls)
    return [Quote(campaign.chat_name, settings, estimate)]


def store(campaign: Campaign, task: Task, texts: Sequence[str]) -> None:
    """Keep the model's texts, and compare what writers have already sent. Call it inside a job's `step`."""
    Task.objects.filter(pk=task.pk).update(chat_texts=list(texts))
    for lease in Lease.objects.filter(unit=task.unit_id, answer_count__gt=0).order_by("enrolment"):
        writing.look_again(lease, live_policy(campaign.policy))
