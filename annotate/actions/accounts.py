"""The first researcher's account. There is no default password: a one-time link creates it."""

import secrets

from django.conf import settings
from django.contrib.auth.forms import BaseUserCreationForm
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from filelock import FileLock

from annotate.actions.projects import project_named
from annotate.errors import Refused
from annotate.models import Project, Role

SIGNER = "setup"
LINK_SECONDS = 7 * 24 * 3600


def setup_token() -> str | None:
    """Return the token of a link that creates the first account, or None if an account exists."""
    return None if User.objects.exists() else signing.TimestampSigner(salt=SIGNER).sign(secrets.token_hex(4))


def may_set_up(token: str) -> bool:
    try:
        signing.TimestampSigner(salt=SIGNER).unsign(token, max_age=LINK_SECONDS)
    except signing.BadSignature:
        return False
    return not User.objects.exists()


def create_first_account(token: str, form: BaseUserCreationForm) -> User:
    """Create the site's administrator, and make them an owner of every project that exists so far."""
    with FileLock(settings.HOME / "setup.lock"):
        if not may_set_up(token):
            raise Refused("This link has been used. Sign in instead.")
        with transaction.atomic():
            form.instance.is_superuser = True
            user = form.save()
            project_named()
            for project in Project.objects.all():
                project.members.get_or_create(user=user, role=Role.OWNER)
        return user
