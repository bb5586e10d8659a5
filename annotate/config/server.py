"""gunicorn, run from inside our own process. It cannot be imported on Windows."""

import os
from typing import Any
from urllib.request import getproxies

from gunicorn.app.base import BaseApplication

from annotate.config.wsgi import application


class Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return application


def settle_proxies() -> None:
    """Copy the system's proxies into the environment, before any fork.

    If the environment names none, an HTTP client on macOS asks the system, which crashes a forked process.
    """
    proxies = getproxies()
    for scheme, address in proxies.items():
        os.environ.setdefault(f"{scheme}_proxy", address)
    if not proxies:
        os.environ["no_proxy"] = "*"
