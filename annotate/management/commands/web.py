import sys
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connection
from gunicorn.app.base import BaseApplication

from annotate.config.wsgi import application
from annotate.management import base


class Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return application


class Command(base.Command):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000")
        parser.add_argument("--processes", type=int, default=2)

    def handle(self, *, bind: str, processes: int, **options: Any) -> None:
        # Import the views once, before the port opens, or each process's first request waits for them.
        import_module(settings.ROOT_URLCONF)
        connection.close()  # The server forks, and a connection must not be shared.
        # Switch threads often, so that one that holds the database's lock does not wait long for the GIL.
        sys.setswitchinterval(0.0005)
        Server(
            bind=bind,
            workers=processes,
            worker_class="gthread",
            threads=4,
            graceful_timeout=3,
            loglevel="warning",
            control_socket_disable=True,
        ).run()
