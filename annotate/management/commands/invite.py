from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from annotate.actions.accounts import setup_token
from annotate.actions.projects import invite, project_named
from annotate.management import base
from annotate.models import Role


class Command(base.Command):
    help = "Print a link that adds one researcher to a project or, at first, the administrator."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--role", choices=[name.lower() for name in Role.names], default="owner")

    def handle(self, *, project: str, role: str, **options: Any) -> None:
        if token := setup_token():
            path = reverse("setup", args=[token])
        else:
            path = reverse("invitation", args=[invite(project_named(project), Role[role.upper()], None)])
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + path)
