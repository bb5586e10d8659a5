import socket
from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

import httpx
from django.urls import reverse
from django.utils import timezone

from annotate.errors import Refused
from annotate.management import base
from annotate.models import Lease
from modelsvc import jobs

# A busy server may be slow to answer. A container's health check sets a shorter limit of its own.
WAIT_SECONDS = 60


class Command(base.Command):
    help = "Fail unless this machine's web server or worker, or the sweeper, is at work."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("part", choices=["web", "worker", "sweeper"])
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, part: str, port: int, **options: Any) -> None:
        if part == "worker":
            healthy = jobs.alive().filter(name__endswith=f"@{socket.gethostname()}").exists()
        elif part == "sweeper":
            overdue = timezone.now() - timedelta(minutes=2)
            healthy = not Lease.objects.filter(state=Lease.State.OPEN, expires_at__lt=overdue).exists()
        else:
            url = f"http://127.0.0.1:{port}{reverse('health')}"
            try:  # A queue with no worker is no fault of the web server's.
                healthy = httpx.get(url, timeout=WAIT_SECONDS, trust_env=False).json()["database"]
            except (httpx.HTTPError, ValueError):
                healthy = False
        if not healthy:
            raise Refused(f"The {part} is not at work.")
