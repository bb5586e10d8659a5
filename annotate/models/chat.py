"""Chat models: where they are served, how a project uses them, what they replied and what that cost."""

from dataclasses import dataclass, field

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotate.models.projects import Project
from ctrlsum.chat import ChatModel


class Endpoint(models.Model):
    """An OpenAI-compatible server. Its address never changes, so its key can go nowhere else."""

    name = models.CharField(max_length=50, unique=True)
    url = models.CharField(max_length=300)
    # Encrypted. Empty for a server that needs none.
    sealed_key = models.TextField(blank=True)
    parallel = models.PositiveSmallIntegerField(default=4)
    per_minute = models.PositiveIntegerField(default=0)
    timeout = models.PositiveSmallIntegerField(default=120)
    # The highest cap that a project may give one run.
    most_tokens = models.PositiveBigIntegerField(default=5_000_000)
    # If false, only the projects that an administrator belongs to may use it.
    for_everyone = models.BooleanField(default=False)
    # The models that it listed when it was last tried.
    offered = models.JSONField(default=list)


@dataclass(frozen=True)
class ChatSettings:
    """All that decides a chat model's replies. A run keeps a copy, which later edits do not reach."""

    model: str
    # The endpoint's name and address. Both are empty for a model that runs in the worker.
    endpoint: str = ""
    url: str = ""
    temperature: float | None = 0.0
    max_tokens: int = 400
    seed: int = 0
    # The prompt of each control that does not have the default one.
    prompts: dict[str, str] = field(default_factory=dict)
    # The price of a million tokens, in whatever currency the researcher thinks in.
    price_in: float | None = None
    price_out: float | None = None

    @property
    def chat_model(self) -> ChatModel:
        return ChatModel(self.model, self.temperature, self.max_tokens, self.seed)

    def cost(self, tokens_in: int, tokens_out: int) -> float | None:
        if self.price_in is None or self.price_out is None:
            return None
        return (tokens_in * self.price_in + tokens_out * self.price_out) / 10**6


def cost_in_words(cost: float) -> str:
    return f"{cost:,.2f}" if cost >= 0.01 else "less than 0.01"


class ChatPreset(models.Model):
    """A chat model with its sampling and prompts, under a name that the project's menus offer."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="chat_presets")
    name = models.CharField(max_length=100)
    # The fields of `ChatSettings`.
    data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_chat_preset_a_name")]

    @property
    def settings(self) -> ChatSettings:
        return ChatSettings(**self.data)


class ChatReply(models.Model):
    """A reply that has been paid for, under a hash of its call. The prompt is not kept."""

    key = models.CharField(max_length=64, unique=True)
    # The fields of `ctrlsum.chat.calls.Reply`.
    data = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)


class Allowance(models.Model):
    """The tokens that one run may use at endpoints, and those that it has. One of the owners is set."""

    experiment = models.OneToOneField("Experiment", models.CASCADE, null=True, related_name="allowance")
    judge = models.OneToOneField("Judge", models.CASCADE, null=True, related_name="allowance")
    campaign = models.OneToOneField("Campaign", models.CASCADE, null=True, related_name="allowance")
    # The run has no job until someone has seen its estimate and set this.
    cap = models.PositiveBigIntegerField(null=True)
    set_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    calls = models.PositiveIntegerField(default=0)
    tokens_in = models.PositiveBigIntegerField(default=0)
    tokens_out = models.PositiveBigIntegerField(default=0)
    # It is None once a call has been made to a model with no price.
    cost = models.FloatField(null=True, default=0)

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out
