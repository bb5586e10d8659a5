"""Models trained here, and experiments that run systems over a corpus."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.corpus import Corpus
from annotate.models.projects import Project
from annotate.models.rating import Controlled, System
from annotate.models.releases import Release
from modelsvc.models import Artifact, Job


class Training(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="trainings")
    # Any corpus of the project can use it by name.
    project = models.ForeignKey(Project, models.CASCADE, related_name="trainings")
    name = models.CharField(max_length=100)
    recipe = models.JSONField()
    # Where its topic-focused summaries come from. Without one it learns from the articles' references.
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="trainings")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    # Empty until it has finished.
    artifact = models.ForeignKey(Artifact, models.PROTECT, null=True, related_name="+")
    # For each stage, [step, mean loss since the last point] pairs.
    curve = models.JSONField(default=dict)
    # The latest `Progress`, with the latest samples.
    progress = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_model_a_name")]

    def get_absolute_url(self) -> str:
        return reverse("training", args=[self.pk])


class Experiment(models.Model):
    """A run of several systems on the same requests, which are its `Ask` rows."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="experiments")
    name = models.CharField(max_length=100)
    # Each is a name that `ctrlsum.systems.load` takes, or the name of a training.
    systems = models.JSONField()
    # The kinds of request to make for each article of the sample.
    tasks = models.JSONField()
    articles = models.JSONField()
    # In place of `articles`: at most `size` of this release's test split.
    release = models.ForeignKey(Release, models.CASCADE, null=True, related_name="+")
    size = models.PositiveIntegerField(default=0)
    # It has no job until these have finished.
    trainings = models.ManyToManyField(Training, related_name="experiments")
    seed = models.PositiveIntegerField(default=0)
    bertscore = models.BooleanField(default=False)
    faithfulness = models.BooleanField(default=False, db_default=False)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    # Whether its asks have been made.
    planned = models.BooleanField(default=False)
    # For each system that has no results because it failed, the reason.
    failures = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])

    @property
    def state_label(self) -> str:
        if self.job:
            return self.job.get_state_display()
        return "Not started" if hasattr(self, "allowance") and self.allowance.cap is None else "Training"


class Ask(Controlled):
    """One request of an experiment. An oracle's value is taken from the reference for each system."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="asks")
    references = models.JSONField(default=list)
    oracle = models.BooleanField(default=False)
    # For a topic: the other topic's phrases, what was written for that, and the ids of the two.
    other = models.TextField(blank=True)
    other_references = models.JSONField(default=list)
    topics = models.JSONField(default=list)


class Result(models.Model):
    """One system's figures in an experiment, for one control."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="results")
    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    name = models.CharField(max_length=300)
    task = models.CharField(max_length=30)
    figures = models.JSONField()
    signature = models.TextField()
    # How many reference texts it was scored against. Erasing a writer takes theirs away from later systems.
    references = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["experiment", "name", "task"], name="one_result_a_task")
        ]
