"""Projects, their members and their tokens."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotate.errors import Refused
from annotate.models import Enrolment, Event, Member, Project, Role
from annotate.queries.access import digest, invitation_for

FIRST_NAME = "My project"
INVITATION_DAYS = 7


def log(
    project_id: int,
    user: User | None,
    action: str,
    note: str = "",
    about: Enrolment | None = None,
    *,
    private: bool = False,
) -> None:
    """Add a line to the project's log.

    Every role can read `action`, so amounts, names and Prolific's ids belong in a `private` note.
    """
    Event.objects.create(
        project_id=project_id, user=user, action=action, note=note, enrolment=about, private=private
    )


@transaction.atomic
def create_project(name: str, owner: User | None) -> Project:
    project = Project.objects.create(name=name)
    if owner:
        project.members.create(user=owner, role=Role.OWNER)
    return project


def project_named(name: str = "") -> Project:
    """Find or create the project that a command names. With no name, return the first project.

    A new project is owned by the administrator.
    """
    name = name.strip()
    if len(name) > 100 or not name.isprintable():
        raise Refused("A project needs a name of 1 to 100 printable characters.")
    projects = Project.objects.order_by("pk")
    if name:
        projects = projects.filter(name=name)
    found = list(projects[:2])
    if name and len(found) > 1:
        raise Refused(f"Two projects are named '{name}'. Rename one on its page.")
    administrator = User.objects.filter(is_superuser=True).order_by("pk").first()
    return found[0] if found else create_project(name or FIRST_NAME, administrator)


@transaction.atomic
def invite(project: Project, role: int, by: User | None) -> str:
    """Create an invitation, and return its link's secret. Only a hash of the secret is stored."""
    secret, ends = secrets.token_urlsafe(32), timezone.now() + timedelta(days=INVITATION_DAYS)
    project.invitations.create(role=role, digest=digest(secret), expires_at=ends)
    log(project.pk, by, "made an invitation", Role(role).label)
    return secret


@transaction.atomic
def accept(secret: str, user: User) -> Project:
    """Add the user to the invitation's project.

    A new user is saved in the same transaction, so that a link that is no longer valid creates no account.
    """
    invitation = invitation_for(secret).first()
    if not invitation or not invitation_for(secret).delete()[0]:
        raise Refused("This invitation has been used, or has run out. Ask for another.")
    user.save()
    member, _ = invitation.project.members.get_or_create(user=user, defaults={"role": invitation.role})
    Member.objects.filter(pk=member.pk, role__lt=invitation.role).update(role=invitation.role)
    log(member.project_id, user, "accepted an invitation", invitation.get_role_display())
    return member.project


@transaction.atomic
def set_role(member: Member, role: int | None, by: User) -> None:
    """Change a member's role or, with None, remove the member and their tokens.

    When someone stops being an owner, the project's open invitations end.
    """
    project = Project.objects.select_for_update(no_key=True).get(pk=member.project_id)
    if role != Role.OWNER and not project.members.filter(role=Role.OWNER).exclude(pk=member.pk).exists():
        raise Refused("A project needs an owner. Make someone else one first.")
    if member.role == Role.OWNER and role != Role.OWNER:
        project.invitations.all().delete()
    if role:
        project.members.filter(pk=member.pk).update(role=role)
    else:
        member.delete()
    log(project.pk, by, "changed a role", f"{member.user}: {Role(role).label if role else 'removed'}")


@transaction.atomic
def make_token(member: Member, name: str) -> str:
    secret = "sumlab_" + secrets.token_urlsafe(32)
    member.tokens.create(name=name, digest=digest(secret))
    log(member.project_id, member.user, "made an API token", name)
    return secret


@transaction.atomic
def revoke_token(member: Member, pk: int) -> None:
    for token in member.tokens.filter(pk=pk):
        token.delete()
        log(member.project_id, member.user, "revoked an API token", token.name)


def rename(project: Project, name: str) -> None:
    Project.objects.filter(pk=project.pk).update(name=name)


@transaction.atomic
def end_invitations(project: Project, by: User) -> None:
    project.invitations.all().delete()
    log(project.pk, by, "ended the open invitations")
