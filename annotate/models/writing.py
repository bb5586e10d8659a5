"""Campaigns, the summaries they collect, and every judgement passed on those."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.designs.own_requests import OwnRequests
from annotate.formats.newts import Brief
from annotate.models.chat import ChatSettings
from annotate.models.corpus import SEVERAL_LANGUAGES, Article, Corpus
from annotate.models.staging import Stageable
from annotate.models.work import Lease, Pool, Unit
from ctrlsum.checks import Finding, Length, Passage
from ctrlsum.checks.catalogue import CHECK_KINDS
from modelsvc.models import Artifact, Job


class Campaign(models.Model):
    """A round of writing. Its instructions, policy and topic model never change once it has opened."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="campaigns")
    pool = models.OneToOneField(Pool, models.CASCADE, related_name="campaign")
    name = models.CharField(max_length=100)
    instructions = models.TextField()
    policy = models.JSONField()
    # Empty if it has its own requests, or until a job has seeded a model from the topics of a design file.
    topic_model = models.ForeignKey(Artifact, models.PROTECT, null=True, related_name="+")
    # The fields of `OwnRequests`, or empty if its requests are a topic model's topics.
    own_requests = models.JSONField(null=True)
    # The most summaries that it asks of one article, or empty for one on each request that the article has.
    summaries_per_article = models.PositiveSmallIntegerField(null=True)
    # The fields of `Length`. With none, it is NEWTS's three sentences or more.
    length = models.JSONField(default=dict, db_default={})
    # The corpus's language when the campaign was made. If it is empty, each article's own is detected.
    language = models.CharField(max_length=10, blank=True, db_default="")
    forbid_pasting = models.BooleanField(default=False, db_default=False)
    # Whether the page notes how long each text was, every few seconds. Writers are told so when they join.
    record_growth = models.BooleanField(default=False, db_default=False)
    # The chat model that writers' texts are compared with: its name, its `ChatSettings`, and its job.
    chat_name = models.CharField(max_length=100, blank=True, db_default="")
    chat = models.JSONField(null=True)
    chat_job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # False for a draft that waits for a researcher to open it.
    opens_when_ready = models.BooleanField(default=True, db_default=True)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])

    @property
    def requests(self) -> OwnRequests | None:
        return OwnRequests(**self.own_requests) if self.own_requests else None

    @property
    def summary_length(self) -> Length:
        return Length(**self.length)

    @property
    def language_for_checks(self) -> str:
        """It is empty if the checks must detect each article's own."""
        return "" if self.language == SEVERAL_LANGUAGES else self.language

    @property
    def chat_settings(self) -> ChatSettings | None:
        return ChatSettings(**self.chat) if self.chat else None

    @property
    def state_label(self) -> str:
        if self.pool.state == Pool.State.DRAFT and self.opens_when_ready:
            return "Preparing"
        return self.pool.get_state_display()

    @property
    def waits_for_topic_model(self) -> bool:
        return not self.own_requests and not self.topic_model_id


class Task(Stageable):
    """An article with a request for each summary of it. An imported task has no campaign."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="tasks")
    campaign = models.ForeignKey(Campaign, models.CASCADE, null=True, related_name="tasks")
    unit = models.OneToOneField(Unit, models.CASCADE, null=True, related_name="task")
    # The requests as the writer saw them, whatever is edited later.
    topics = models.JSONField()
    # What kind of request they are: "topic", "question", "entity" or "none".
    control = models.CharField(max_length=10, default="topic", db_default="topic")
    # What the campaign's chat model wrote for each request, once it has been asked.
    chat_texts = models.JSONField(null=True)
    # Why a researcher dropped it from its campaign. Empty unless they did.
    dropped_because = models.CharField(max_length=200, blank=True, db_default="")

    @property
    def briefs(self) -> tuple[Brief, ...]:
        return tuple(Brief(**topic) for topic in self.topics)

    def other_brief(self, which: int) -> Brief | None:
        """The request after that of summary `which`, going round. A task with one request has no other."""
        briefs = self.briefs
        return briefs[which % len(briefs)] if len(briefs) > 1 else None


class Submission(Stageable):
    """The summaries that one writer sent for one task. Two topics' make a row of the NEWTS layout."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="submissions")
    task = models.ForeignKey(Task, models.CASCADE, related_name="submissions")
    lease = models.ForeignKey(Lease, models.CASCADE, null=True, related_name="submissions")
    # Recognises a row that is imported again: its AssignmentId or, without one, a hash of its content.
    key = models.CharField(max_length=200)
    assignment = models.CharField(max_length=200, blank=True)
    # The unnamed first column of an imported file.
    row_label = models.CharField(max_length=200, blank=True)
    # False once the writer has sent a revision.
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["corpus", "key"], condition=models.Q(current=True), name="one_current_row"
            )
        ]

    @property
    def late(self) -> bool:
        return self.lease is not None and self.lease.state == Lease.State.SURPLUS


class Outcome(models.TextChoices):
    PENDING = "pending", "Pending"
    ACCEPT = "accept", "Accepted"
    REVIEW = "review", "To review"
    REJECT = "reject", "Rejected"
    # The writer's word that the article does not cover the request has been accepted.
    UNCOVERED = "uncovered", "Not covered"


class Summary(Stageable):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="summaries")
    which = models.PositiveSmallIntegerField()
    text = models.TextField()
    # Whether the writer answered that the article does not cover the request. The text is then empty.
    declined = models.BooleanField(default=False, db_default=False)
    # The fields of `Typing`, as the writer's browser reported them.
    typing = models.JSONField(null=True)
    # The latest `Verdict`, and beside it what the filters alone made of the text.
    verdict = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    filter_verdict = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    doubt = models.FloatField(default=0)

    class Meta:
        ordering = ["submission_id", "which"]
        constraints = [models.UniqueConstraint(fields=["submission", "which"], name="one_summary_a_topic")]

    def get_absolute_url(self) -> str:
        return reverse("summary", args=[self.pk])

    @property
    def brief(self) -> Brief:
        return self.submission.task.briefs[self.which - 1]


class Fingerprint(models.Model):
    """A hash that near-identical texts share. It finds reused text without comparing every pair."""

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="fingerprints")
    value = models.BigIntegerField(db_index=True)


class Check(models.Model):
    """What one automatic check found in one summary."""

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="checks")
    name = models.CharField(max_length=20)
    outcome = models.CharField(max_length=4)
    reason = models.TextField()
    passages = models.JSONField()
    score = models.FloatField(null=True)
    signature = models.TextField()
    # The reason before its values were put in, and those values, so that it can be shown in another language.
    template = models.TextField(blank=True, db_default="")
    values = models.JSONField(default=dict, db_default={})
    # False once the summary has been checked again.
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def finding(self) -> Finding:
        passages = tuple(Passage(**passage) for passage in self.passages)
        measured = self.score, self.signature, self.values, self.template
        return Finding(self.name, self.outcome, self.reason, passages, *measured)  # type: ignore[arg-type]

    @property
    def for_reviewers(self) -> bool:
        """Whether it is kept from the writer. That of a plugin which has been removed is, to be safe."""
        return self.name not in CHECK_KINDS or CHECK_KINDS[self.name].for_reviewers


class Review(models.Model):
    """A researcher's decision on one summary."""

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="reviews")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    spot_check = models.ForeignKey("SpotCheck", models.SET_NULL, null=True, related_name="reviews")
    accepted = models.BooleanField()
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class Verdict(models.Model):
    """One entry in a summary's history."""

    # How the source of an automatic verdict begins.
    FILTERS = "filters"

    summary = models.ForeignKey(Summary, models.CASCADE, related_name="verdicts")
    value = models.CharField(max_length=10, choices=Outcome)
    source = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)


class SpotCheck(models.Model):
    """A random sample of the accepted summaries, for a researcher to read."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="spot_checks")
    summaries = models.ManyToManyField(Summary, related_name="+")
    population = models.PositiveIntegerField()
    confidence = models.FloatField()
    margin = models.FloatField()
    seed = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("spot_check", args=[self.pk])
