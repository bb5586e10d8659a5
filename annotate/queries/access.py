"""Finding the project that a row belongs to, and that project's members."""

import hashlib

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.utils import timezone

from annotate import models
from annotate.models import Invitation, Member, Project, Role
from modelsvc.models import Job

# For each kind of row that an address can name, the way to its project.
WAYS: dict[type[Model], str] = {
    Project: "pk",
    **dict.fromkeys((models.Corpus, models.Pool, models.Import), "project"),
    **dict.fromkeys((models.Article, models.TopicSet, models.Campaign, models.SpotCheck), "corpus__project"),
    **dict.fromkeys((models.Release, models.Training, models.Experiment), "corpus__project"),
    **dict.fromkeys((models.System, models.Study), "corpus__project"),
    models.Judge: "study__corpus__project",
    models.Task: "article__corpus__project",
    models.Topic: "topic_set__corpus__project",
    models.Summary: "submission__corpus__project",
    models.Enrolment: "pool__project",
}
SCOPES: dict[str, type[Model]] = {
    "corpus": models.Corpus,
    "checks": models.Corpus,
    "pool": models.Pool,
    "project": Project,
}


def project_of(model: type[Model], pk: int) -> int | None:
    if model is Job:
        scope = Job.objects.filter(pk=pk).values_list("scope", flat=True).first() or ""
        kind, _, number = scope.partition(":")
        return project_of(SCOPES[kind], int(number)) if kind in SCOPES else None
    return model._default_manager.filter(pk=pk).values_list(WAYS[model], flat=True).first()


def member_for(user: User, model: type[Model], pk: int) -> Member | None:
    """Return the user's membership of the row's project.

    The result is None both for another project's row and for a missing one, so that a caller cannot tell them
    apart.
    """
    return (
        Member.objects.filter(user=user, project=project_of(model, pk) or 0).select_related("project").first()
    )


def role_needed(member: Member, needed: Role) -> str:
    """The message for an action that the member's role does not allow."""
    mine = member.get_role_display().lower()
    return f"This needs the {needed.label.lower()} role, and you are a {mine} in this project. Ask an owner."


def projects_of(user: User, role: Role = Role.VIEWER) -> QuerySet[Project]:
    return Project.objects.filter(members__user=user, members__role__gte=role).order_by("pk")


def digest(secret: str) -> str:
    """Hash a secret. Our secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def invitation_for(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())


def member_by_token(secret: str) -> Member | None:
    found = Member.objects.filter(tokens__digest=digest(secret), user__is_active=True)
    return found.select_related("project", "user").first()
