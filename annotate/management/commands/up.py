import socket
import subprocess
from argparse import ArgumentParser
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from annotate.actions import accounts
from annotate.config.supervisor import SUMLAB, supervise
from annotate.errors import Refused
from annotate.management import base
from ctrlsum.installation import has_models

HOST = "127.0.0.1"


class Command(base.Command):
    help = "Start the site, its workers and the sweeper on this machine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add the demo corpus, campaign and studies")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, demo: bool, port: int, **options: Any) -> None:
        base.require_posix()
        try:
            socket.create_server((HOST, port)).close()
        except (OSError, OverflowError) as error:
            raise Refused(f"Cannot listen on port {port}: choose another with --port. {error}") from error
        # The demo is added by another process, so that the supervisor does not keep its libraries loaded.
        if demo and subprocess.run([*SUMLAB, "demo"]).returncode:
            raise Refused("The demo could not be added.")
        site = settings.PUBLIC_URL or f"http://{HOST}:{port}"
        if token := accounts.setup_token():
            link = f"Create your account (this link works once): {site}{reverse('setup', args=[token])}"
        else:
            link = f"Sign in: {site}{reverse('sign_in')}"
        connection.close()
        self.say(f"Starting sumlab, with its data in {settings.HOME}")
        if has_models():
            self.say(
                "The site waits for no model. Each is named here as it is downloaded, when first needed."
            )
        else:
            self.say("This is the light install: you can import, rate and analyse, but not run models.")
        announced = False

        def announce() -> None:
            nonlocal announced
            if not announced and _healthy(port):
                announced = True
                self.say(f"\nsumlab is ready. Ctrl-C stops it.\n{link}\n")

        workers = [["worker", queue] for queue in settings.JOB_QUEUES]
        supervise([["web", "--bind", f"{HOST}:{port}"], *workers, ["sweeper"]], announce)

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


def _healthy(port: int) -> bool:
    with suppress(OSError, HTTPException):
        site = HTTPConnection(HOST, port, timeout=2)
        site.request("GET", reverse("health"))
        return site.getresponse().status == 200
    return False
