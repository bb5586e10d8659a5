from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotate.management import base
from modelsvc.worker import serve


class Command(base.Command):
    help = "Run one Celery worker alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=list(settings.JOB_QUEUES))

    def handle(self, *, queue: str, **options: Any) -> None:
        serve(queue)
