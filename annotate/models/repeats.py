from django.db import models
from django.utils import timezone


class HandledRequest(models.Model):
    """A form or API call that is being handled, or has been. Its unique key lets only one sending act."""

    key = models.CharField(max_length=64, unique=True)
    # A hash of what was sent, which shows when an API key is used again for something else.
    contents = models.CharField(max_length=64)
    # Set in the same transaction as the first row that the request inserts.
    has_created = models.BooleanField(default=False)
    # Empty until the request ends. It is encrypted with a key that only the sender can supply.
    reply = models.TextField(blank=True)
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
