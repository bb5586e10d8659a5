"""Which chat models a project may use, and what a name means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cryptography.fernet import InvalidToken
from django.db.models import QuerySet

from annotate.errors import Refused
from annotate.formats.sealing import cipher
from annotate.models import ChatPreset, Endpoint, Member
from annotate.models.chat import ChatSettings, cost_in_words
from ctrlsum import chat
from ctrlsum.chat.client import Estimate
from ctrlsum.stats.wording import count
from ctrlsum.systems.kinds.chat import CHAT, INSTRUCT, model_from, prompts_from
from ctrlsum.systems.names import SystemName, read_name

NO_ENDPOINT = (
    "There is no endpoint to call. The site's administrator can add one under Endpoints, or with "
    "`sumlab endpoint add`."
)


def endpoints_for(project_id: int | None) -> QuerySet[Endpoint]:
    """The command line has no project, and may use them all."""
    endpoints = Endpoint.objects.order_by("pk")
    if project_id is None:
        return endpoints
    members = Member.objects.filter(project=project_id)
    # A project that commands made has no members until the site has its administrator.
    if members.filter(user__is_superuser=True).exists() or not members.exists():
        return endpoints
    return endpoints.filter(for_everyone=True)


def endpoint_of(settings: ChatSettings, project_id: int | None) -> Endpoint:
    found = endpoints_for(project_id).filter(name=settings.endpoint).first()
    if not found:
        raise Refused(f"The endpoint “{settings.endpoint}” has been removed, or closed to this project.")
    if found.url != settings.url:
        raise Refused(
            f"The endpoint “{settings.endpoint}” has been replaced by one at another address. To use that, "
            "save the chat model again under Chat models, and start a new run."
        )
    return found


def is_cut_off(preset: ChatPreset) -> bool:
    """Whether its endpoint has been removed, replaced or closed to its project."""
    settings = preset.settings
    usable = endpoints_for(preset.project_id).filter(name=settings.endpoint, url=settings.url)
    return bool(settings.endpoint) and not usable.exists()


def connection_to(endpoint: Endpoint) -> chat.Endpoint:
    try:
        key = cipher("endpoint", "key").decrypt(endpoint.sealed_key).decode() if endpoint.sealed_key else ""
    except InvalidToken:
        raise Refused(f"The key of the endpoint “{endpoint.name}” cannot be read. Enter it again.") from None
    limits = {name: getattr(endpoint, name) for name in ("parallel", "per_minute", "timeout")}
    return chat.Endpoint(endpoint.url, key, name=endpoint.name, **limits)


def is_chat(name: SystemName) -> bool:
    return name.kind in (CHAT, INSTRUCT)


def settings_named(project_id: int | None, name: str) -> ChatSettings | None:
    """For the name of a project's chat model, or one such as chat:llama3:8b. None for any other system."""
    base, comma, _ = name.partition(",")
    if preset := ChatPreset.objects.filter(project=project_id or 0, name=base.strip()).first():
        if comma:
            raise Refused(f"“{preset.name}” takes no options. Change it under Chat models.")
        if preset.settings.endpoint:
            endpoint_of(preset.settings, project_id)
        return preset.settings
    try:
        chosen = read_name(name)
    except ValueError:
        return None
    if not is_chat(chosen):
        return None
    try:
        model, prompts = model_from(chosen.model, chosen.given), prompts_from(chosen.given)
    except (OSError, ValueError) as error:
        raise Refused(f"Cannot use “{name}”: {error}") from error
    sampling = model.temperature, model.max_tokens, model.seed
    if chosen.kind is INSTRUCT:
        return ChatSettings(model.name, "", "", *sampling, prompts)
    endpoint = _endpoint_meant(project_id, chosen)
    return ChatSettings(model.name, endpoint.name, endpoint.url, *sampling, prompts)


def chat_settings(project_id: int | None, name: str) -> ChatSettings:
    if found := settings_named(project_id, name):
        return found
    try:
        read_name(name)
    except ValueError as error:
        raise Refused(f"{name}: {error}") from error
    raise Refused(f"“{name}” is no chat model. Name one of the project's, chat:MODEL or instruct:MODEL.")


def _endpoint_meant(project_id: int | None, chosen: SystemName) -> Endpoint:
    """The one that is named, the only one, or the only one that offers the model."""
    endpoints = list(endpoints_for(project_id))
    if not endpoints:
        raise Refused(NO_ENDPOINT)
    found = endpoints
    if wanted := chosen.given.get("endpoint"):
        found = [each for each in endpoints if each.name.casefold() == wanted.casefold()]
    elif len(endpoints) > 1:
        found = [each for each in endpoints if chosen.model in each.offered]
    if len(found) != 1:
        names = ", ".join(each.name for each in endpoints)
        raise Refused(
            f"Say which endpoint, as in {chosen.base},endpoint={endpoints[0].name}. There are: {names}."
        )
    return found[0]


def highest_cap(used: Iterable[ChatSettings], project_id: int | None) -> int:
    return min(endpoint_of(each, project_id).most_tokens for each in used if each.endpoint)


@dataclass(frozen=True)
class Quote:
    """What one model's part of a run would use."""

    name: str
    settings: ChatSettings
    estimate: Estimate

    @property
    def cost(self) -> float | None:
        return self.settings.cost(self.estimate.tokens_in, self.estimate.tokens_out)

    def __str__(self) -> str:
        estimate = self.estimate
        text = (
            f"{self.name}: {count(estimate.calls, 'call')}, with about {estimate.tokens_in:,} tokens sent "
            f"and at most {estimate.tokens_out:,} received."
        )
        if self.cost is not None:
            cost = cost_in_words(self.cost)
            text += f" At your prices, and in their currency, the most that it should cost is {cost}."
        if estimate.cached:
            text += f" Already answered, and free: {count(estimate.cached, 'call')}."
        return text


def needs_cap(quotes: Sequence[Quote]) -> str:
    enough = max(1, sum(quote.estimate.enough for quote in quotes))
    return f"Nothing was started. {' '.join(map(str, quotes))} Send token_cap to start it, such as {enough}."
