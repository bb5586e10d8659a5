"""Articles, and the topics found in them."""

import json

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.projects import Project
from annotate.models.staging import Stageable
from ctrlsum.text import language_name
from modelsvc.models import Artifact

# ISO 639's code for a text in several languages. Each article's own is then detected.
SEVERAL_LANGUAGES = "mul"


class Corpus(Stageable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    name = models.CharField(max_length=100)
    is_demo = models.BooleanField(default=False)
    # The topics whose selection of articles the next campaign takes.
    topic_set = models.ForeignKey("TopicSet", models.SET_NULL, null=True, related_name="+")
    # The researcher's own check policy, offered to new campaigns beside the presets.
    policy = models.JSONField(null=True)
    # An ISO 639-1 code, `SEVERAL_LANGUAGES`, or empty if it is not known yet.
    language = models.CharField(max_length=10, blank=True, db_default="")
    # Unless the researcher has chosen the language, each import of articles detects it again.
    language_chosen = models.BooleanField(default=False, db_default=False)
    # The names that occur in its articles' `columns`.
    columns = models.JSONField(default=list, db_default=[])
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_corpus_a_name")]

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.pk])

    @property
    def language_label(self) -> str:
        return "several languages" if self.language == SEVERAL_LANGUAGES else language_name(self.language)

    @property
    def scope(self) -> str:
        """The scope of the jobs that researchers start on this corpus."""
        return f"corpus:{self.pk}"

    @property
    def checks_scope(self) -> str:
        """The scope of the jobs that check its writers' submissions."""
        return f"checks:{self.pk}"


class Article(Stageable):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="articles")
    key = models.CharField(max_length=200)
    text = models.TextField()
    # A hash of the text's words. Articles with the same digest are put in the same split.
    digest = models.CharField(max_length=40)
    reference = models.TextField(blank=True)
    # Where an article has several references, those after the first.
    more_references = models.JSONField(default=list, db_default=[])
    # "train", "validation" or "test". It never changes, so no model is tested on what it was trained on.
    split = models.CharField(max_length=10, default="train")
    # Whether its file named a split, which a NEWTS export then gives back.
    split_given = models.BooleanField(default=False, db_default=False)
    # The other columns of its file, each with this article's values. A campaign can take requests from one.
    columns = models.JSONField(default=dict, db_default={})
    # What the checks need to know of the text, computed when a campaign opens.
    features = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="one_article_a_key")]
        # The second lets articles be counted without reading their texts.
        indexes = [models.Index(fields=["corpus", "digest"]), models.Index(fields=["corpus", "staged_by"])]

    def get_absolute_url(self) -> str:
        return reverse("article", args=[self.pk])


class TopicSet(models.Model):
    """One topic model of a corpus, with the thresholds that select articles by it."""

    class Origin(models.TextChoices):
        FITTED = "fitted", "Fitted here"
        SEEDED = "seeded", "Seeded from imported topics"
        LOADED = "loaded", "Your gensim model"

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="topic_sets")
    origin = models.CharField(max_length=10, choices=Origin)
    # Empty until the job that seeds a model from imported topics has run.
    artifact = models.ForeignKey(Artifact, models.PROTECT, null=True, related_name="+")
    each = models.FloatField(default=0.1)
    together = models.FloatField(default=0.3)
    # Added to the model's numbers in exports, so that two models of one corpus never share a topic id.
    id_offset = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["corpus"], condition=models.Q(origin="seeded"), name="one_seeded_set"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("topic_set", args=[self.pk])


class Topic(models.Model):
    topic_set = models.ForeignKey(TopicSet, models.CASCADE, related_name="topics")
    number = models.PositiveIntegerField()
    words = models.JSONField()
    phrases = models.TextField()
    sentence = models.TextField()
    kept = models.BooleanField(default=True)
    npmi = models.FloatField(null=True)
    # Ids of the articles in which the topic is strongest.
    examples = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic_set", "number"], name="one_topic_a_number")]

    @property
    def wording_json(self) -> str:
        """What the workbench edits. Its page sends this back, to say what an edit was based on."""
        return json.dumps({"phrases": self.phrases, "sentence": self.sentence, "kept": self.kept})


class ArticleTopics(models.Model):
    topic_set = models.ForeignKey(TopicSet, models.CASCADE, related_name="article_topics")
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    # [topic number, share] pairs, without the negligible ones.
    shares = models.JSONField()
