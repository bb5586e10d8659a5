"""Calling a chat model from the site: each reply is stored, and charged to its run, as soon as it comes."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from annotate.errors import Refused
from annotate.models import Allowance, ChatReply
from annotate.models.chat import ChatSettings
from annotate.queries.chat import connection_to, endpoint_of, highest_cap
from ctrlsum.chat import Budget, ChatClient
from ctrlsum.chat.calls import Reply
from ctrlsum.chat.local import Local
from ctrlsum.chat.server import Server
from ctrlsum.systems.chatting import ChatSummarizer


class StoredReplies:
    """The site's cache. It writes outside a job's steps, because a cancelled job has paid all the same."""

    def __init__(self, settings: ChatSettings, allowance: Allowance | None = None) -> None:
        self.settings = settings
        self.allowance = allowance

    def find(self, keys: Collection[str]) -> dict[str, Reply]:
        rows = ChatReply.objects.filter(key__in=keys).values_list("key", "data")
        return {key: Reply(**data) for key, data in rows}

    @transaction.atomic
    def keep(self, key: str, reply: Reply) -> None:
        ChatReply.objects.get_or_create(key=key, defaults={"data": asdict(reply)})
        if self.allowance:
            cost = self.settings.cost(reply.tokens_in, reply.tokens_out)
            Allowance.objects.filter(pk=self.allowance.pk).update(
                calls=F("calls") + 1,
                tokens_in=F("tokens_in") + reply.tokens_in,
                tokens_out=F("tokens_out") + reply.tokens_out,
                cost=None if cost is None else F("cost") + cost,
            )


def client_for(
    settings: ChatSettings,
    project_id: int | None,
    allowance: Allowance | None = None,
    local: Local | None = None,
) -> ChatClient:
    """With no allowance, the cap is the endpoint's own. A model in the worker is free, and has none."""
    if not settings.endpoint:
        return ChatClient(local or Local(), settings.chat_model, StoredReplies(settings))
    endpoint = endpoint_of(settings, project_id)
    budget = Budget(endpoint.most_tokens)
    if allowance:
        allowance.refresh_from_db()
        budget = Budget(
            min(allowance.cap or 0, endpoint.most_tokens), allowance.tokens_in, allowance.tokens_out
        )
    cache = StoredReplies(settings, allowance)
    return ChatClient(Server(connection_to(endpoint)), settings.chat_model, cache, budget)


def summarizer_for(
    settings: ChatSettings,
    project_id: int | None,
    allowance: Allowance | None = None,
    local: Local | None = None,
) -> ChatSummarizer:
    return ChatSummarizer(client_for(settings, project_id, allowance, local), settings.prompts)


def set_cap(
    allowance: Allowance, cap: int, used: Iterable[ChatSettings], project_id: int, user: User | None
) -> None:
    if not 0 < cap <= (highest := highest_cap(used, project_id)):
        raise Refused(
            f"A run's cap is from 1 to {highest:,} tokens. The site's administrator sets that limit."
        )
    allowance.cap, allowance.set_by = cap, user
    allowance.save(update_fields=["cap", "set_by"])
