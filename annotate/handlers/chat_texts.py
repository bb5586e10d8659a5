"""The job in which a chat model does a campaign's tasks."""

from annotate.actions import chat_texts
from annotate.actions.chat_calls import client_for
from annotate.actions.imports import batches
from annotate.errors import Refused
from annotate.models import Campaign
from annotate.queries.chat_texts import calls_for, unasked
from ctrlsum.chat import ChatError
from modelsvc.runner import JobError, Run


def write_chat_texts(run: Run, campaign_id: int) -> None:
    """Texts are stored batch by batch, and every reply is cached, so another attempt does what is left."""
    campaign = Campaign.objects.filter(pk=campaign_id).first()
    if not campaign or not campaign.chat_settings:
        return
    allowance = getattr(campaign, "allowance", None)
    if allowance and allowance.cap is None:
        raise JobError(
            "The chat model has been changed, and waits for a cap on the campaign's Chatbots page."
        )
    left = list(unasked(campaign).values_list("pk", flat=True))
    done = 0
    try:
        client = client_for(campaign.chat_settings, campaign.pool.project_id, allowance)
        client.check_in = lambda: run.progress(done, len(left))
        for ids in batches(left, 2 * client.backend.parallel):
            tasks = list(unasked(campaign).filter(pk__in=ids))
            replies = iter(client.ask([call for task in tasks for call in calls_for(campaign, task)]))
            for task in tasks:
                # A reply that was cut off can still be compared. A refusal cannot.
                own = [next(replies) for _ in task.topics]
                with run.step():
                    chat_texts.store(
                        campaign, task, [each.text if each.failure in ("", "cut") else "" for each in own]
                    )
            done += len(ids)
            run.progress(done, len(left))
    except (ChatError, Refused) as error:
        raise JobError(str(error)) from None
