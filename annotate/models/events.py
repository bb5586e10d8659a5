from django.conf import settings
from django.db import models
from django.utils import timezone

from annotate.models.work import Enrolment


class Event(models.Model):
    """What a researcher did to a participant, and why."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    enrolment = models.ForeignKey(Enrolment, models.CASCADE, related_name="events")
    action = models.CharField(max_length=30)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
