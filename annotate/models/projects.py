"""Projects, the researchers in them, and the log of what they did. Nothing crosses projects."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Role(models.IntegerChoices):
    """A member's role. Each role may do everything that the lower ones may."""

    VIEWER = 1
    REVIEWER = 2
    OWNER = 3


class Project(models.Model):
    name = models.CharField(max_length=100)
    # Encrypted with the site's secret key. It cannot be hashed, because we must send it to Prolific.
    prolific_token = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @property
    def scope(self) -> str:
        """The scope of its imports, which may have no corpus yet."""
        return f"project:{self.pk}"


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]


class Invitation(models.Model):
    """A link that works once. Only the hash of its secret is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Token(models.Model):
    """An API token, which acts with its member's role. Only its hash is kept."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class Event(models.Model):
    """A line of a project's log. An action from the command line has no user."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    # The participant whom it concerns, if any.
    enrolment = models.ForeignKey("Enrolment", models.CASCADE, null=True, related_name="events")
    action = models.CharField(max_length=50)
    note = models.TextField(blank=True)
    # The note holds an amount, a name or an id at Prolific, so only owners see it.
    private = models.BooleanField(default=False, db_default=False)
    created_at = models.DateTimeField(default=timezone.now)
