"""What is left of an erased participant's work outside the live tables."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.projects import Project
from annotate.models.releases import Release


class Backup(models.Model):
    """A note that a backup was written, so that an erasure can name it."""

    path = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class Erasure(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="erasures")
    pseudonym = models.CharField(max_length=50)
    joined_at = models.DateTimeField()
    # The releases that held some of their work, and those of them in which models could learn from it.
    releases = models.ManyToManyField(Release, related_name="+")
    trainable = models.ManyToManyField(Release, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("erasure", args=[self.project_id, self.pk])
