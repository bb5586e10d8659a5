import gc
import sys
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connection

from annotate.management import base
from ctrlsum.registry import computed_on_use


class Command(base.Command):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000")
        parser.add_argument("--processes", type=int, default=2)

    def handle(self, *, bind: str, processes: int, **options: Any) -> None:
        base.require_posix()
        from annotate.config.server import Server, settle_proxies

        settle_proxies()
        # Import the views once, before the port opens, or each process's first request waits for them.
        import_module(settings.ROOT_URLCONF)
        connection.close()  # The server forks, and a connection must not be shared.
        # Switch threads often, so that one that holds the database's lock does not wait long for the GIL.
        sys.setswitchinterval(0.0005)
        # What is loaded now stays loaded, so the collector need never look at it again.
        gc.freeze()
        gc.set_threshold(10_000)
        Server(
            bind=bind,
            workers=processes,
            worker_class="gthread",
            threads=4,
            graceful_timeout=3,
            loglevel="warning",
            control_socket_disable=True,
        ).run()


# Release 0.1 defined it here.
__getattr__ = computed_on_use(__name__, Server=lambda: import_module("annotate.config.server").Server)
