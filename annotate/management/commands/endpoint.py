import getpass
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from annotate.actions import endpoints
from annotate.errors import Refused
from annotate.management import base
from annotate.models import Endpoint

LIMITS = {
    "parallel": "calls at once (4)",
    "per_minute": "the most calls to start in a minute (0, for no limit)",
    "timeout": "seconds to wait for a reply (120)",
    "most_tokens": "the highest cap for one run (5000000)",
}


class Command(base.Command):
    help = "Add, change, list or remove the OpenAI-compatible endpoints that serve chat models."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
        add = actions.add_parser("add", help="add one, and ask it for its models")
        change = actions.add_parser("change", help="give one another key or other limits")
        for each in (add, change):
            each.add_argument("name")
            each.add_argument("--ask-key", action="store_true", help="read a key from the terminal or a pipe")
            for name, about in LIMITS.items():
                each.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=about)
            each.add_argument("--for-everyone", action=BooleanOptionalAction, help="let every project use it")
        add.add_argument("url", help="such as http://localhost:11434/v1")
        actions.add_parser("list", help="print each one's name, address and models")
        actions.add_parser("remove", help="remove one, with its key").add_argument("name")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            for each in Endpoint.objects.order_by("pk"):
                key = "has a key" if each.sealed_key else "no key"
                self.stdout.write("\t".join([each.name, each.url, key, ", ".join(each.offered)]))
        elif action == "remove":
            endpoints.remove(_named(options["name"]))
        else:
            self._store(action, options)

    def _store(self, action: str, options: dict[str, Any]) -> None:
        choices = {name: options[name] for name in (*LIMITS, "for_everyone") if options[name] is not None}
        key = _read_key() if options["ask_key"] else None
        if action == "add":
            endpoint = endpoints.add(options["name"], options["url"], key or "", **choices)
        else:
            endpoint = _named(options["name"])
            endpoints.change(endpoint, key, **choices)
        try:
            self.stdout.write(endpoints.try_out(endpoint))
        except Refused as problem:
            self.stderr.write(f"It is stored. {problem}")


def _named(name: str) -> Endpoint:
    if found := Endpoint.objects.filter(name__iexact=name).first():
        return found
    raise Refused(f"There is no endpoint '{name}'. `sumlab endpoint list` gives them.")


def _read_key() -> str:
    """A key is never an argument, because other users and the shell's history would see it."""
    return (getpass.getpass("Key: ") if sys.stdin.isatty() else sys.stdin.readline()).strip()
