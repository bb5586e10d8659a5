from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotate.models.corpus import Corpus
from annotate.models.projects import Project
from modelsvc.models import Artifact, Job


class Import(models.Model):
    """An upload that is previewed, mapped and then imported. Its files are deleted after the import."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    corpus_name = models.CharField(max_length=100)
    # From the home page, which must never add to one that exists.
    starts_corpus = models.BooleanField(default=False, db_default=False)
    upload = models.ForeignKey(Artifact, models.SET_NULL, null=True, related_name="+")
    # The file in `upload`, nothing for the whole folder, or "hf:" and a dataset's name.
    source = models.CharField(max_length=300, blank=True)
    kind = models.CharField(max_length=20, blank=True)
    # `columns` maps our column names to the file's. `constants` gives a column one value for every row.
    columns = models.JSONField(default=dict)
    constants = models.JSONField(default=dict)
    # The rest of what the user said of the file, such as its sheet: the `OVERRIDES` of `formats.mapped`.
    overrides = models.JSONField(default=dict, db_default={})
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="+")
    report = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])
