from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotate.management import base


class Command(base.Command):
    help = "Run one Celery worker alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=list(settings.JOB_QUEUES))

    def handle(self, *, queue: str, **options: Any) -> None:
        base.require_posix()
        from modelsvc.worker import serve

        serve(queue)
