from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.corpus import Corpus
from modelsvc.models import Artifact, Job


class Release(models.Model):
    """A corpus's accepted summaries and counted ratings, frozen in every format."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="releases")
    version = models.PositiveIntegerField()
    licence = models.CharField(max_length=100, blank=True)
    # False leaves out the articles and their references.
    with_text = models.BooleanField(default=True)
    # Who made it and where it will be published, for its Croissant metadata. Either may be empty.
    creator = models.CharField(max_length=300, blank=True, db_default="")
    url = models.CharField(max_length=300, blank=True, db_default="")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    # Empty until it is written, and again once it is withdrawn.
    artifact = models.ForeignKey(Artifact, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "version"], name="one_release_a_version")]

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])
