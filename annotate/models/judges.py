"""Model judges. Their answers have tables of their own, so that no query of people's ratings can meet one."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.designs import Design
from annotate.models.chat import ChatSettings
from annotate.models.rating import Controlled, Study
from modelsvc.models import Job


class Judge(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=100)
    # The fields of `ChatSettings`. None for a judge whose scores were imported.
    chat = models.JSONField(null=True)
    imported_from = models.CharField(max_length=200, blank=True)
    # The rubric that it was given, and a hash of all about the study that its answers depend on.
    design_json = models.JSONField()
    study_digest = models.CharField(max_length=64)
    signature = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_judge_a_name")]

    def get_absolute_url(self) -> str:
        return reverse("judge", args=[self.pk])

    @cached_property
    def design(self) -> Design:
        return Design.from_json(self.design_json)

    @property
    def settings(self) -> ChatSettings:
        return ChatSettings(**self.chat)

    @property
    def state_label(self) -> str:
        if self.imported_from:
            return "Imported"
        if not self.job or (hasattr(self, "allowance") and self.allowance.cap is None):
            return "Not started"
        return self.job.get_state_display()

    @property
    def provenance(self) -> str:
        if self.imported_from:
            return f"Model-labelled by {self.name}, and imported from {self.imported_from}."
        return f"Model-labelled by {self.settings.model}."


class JudgedItem(Controlled):
    """A judge's copy of one of the study's items, or a further item that only the judge rates.

    It is matched with the study's items by its request, so it still is after a draft has been drawn again.
    """

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="items")
    # Counts from 0 for each judge, and decides the order of the summaries.
    turn = models.PositiveIntegerField()
    use_reference = models.BooleanField(default=False)
    # Each system's summary. An imported judge has them only for the study's items.
    texts = models.JSONField(default=dict)
    # Its screens: each has a page's number, and the names of the systems shown or none for all.
    screens = models.JSONField(default=list)
    done = models.BooleanField(default=False)
    # The keys of its cached replies, which an erasure must delete with it.
    calls = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "turn"], name="one_judged_item_a_turn")]

    @property
    def source(self) -> str:
        return self.article.reference if self.use_reference else self.article.text


class Judgement(models.Model):
    """A judge's answer about one summary or, side by side, the lead of `system` over `against`."""

    item = models.ForeignKey(JudgedItem, models.CASCADE, related_name="judgements")
    criterion = models.CharField(max_length=100)
    system = models.CharField(max_length=200)
    against = models.CharField(max_length=200, blank=True)
    position = models.PositiveSmallIntegerField(null=True)
    # None if the judge gave no answer, and `failure` then says why.
    value = models.FloatField(null=True)
    failure = models.CharField(max_length=20, blank=True)
    reason = models.TextField(blank=True)
    # Whether the question had to be put again, on its own.
    asked_again = models.BooleanField(default=False)
    # Whether the server may have cut the screen short, and the model as the server named it.
    short_read = models.BooleanField(default=False)
    served_model = models.CharField(max_length=200, blank=True)
