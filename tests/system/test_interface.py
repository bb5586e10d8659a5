"""What programs rely on. A line may be added to `interface.txt`; none may go."""

import importlib
import inspect
import pkgutil
from pathlib import Path

from django.core.management import get_commands, load_command_class

import ctrlsum
from annotate.api.routes import api
from annotate.config.urls import urlpatterns

SNAPSHOT = Path(__file__).with_name("interface.txt")


def flags(command, parser):
    yield command
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, subparser in action.choices.items():
                yield from flags(f"{command} {name}", subparser)
        elif action.help != "==SUPPRESS==" and action.dest not in ("help", "skip_checks"):
            flag = (action.option_strings or [action.dest.upper()])[-1]
            yield from (f"{command} {flag} {choice}".strip() for choice in action.choices or [""])


def interface():
    for name in (name for name, app in get_commands().items() if app == "annotate"):
        yield from flags(f"sumlab {name}", load_command_class("annotate", name).create_parser("sumlab", name))
    yield from (f"/{route.pattern}" for route in urlpatterns)
    for path, methods in api.get_openapi_schema()["paths"].items():
        yield from (f"{method.upper()} {path}" for method in methods)
    for package in (each for each in pkgutil.iter_modules(ctrlsum.__path__, "ctrlsum.") if each.ispkg):
        module = importlib.import_module(package.name)
        for name in getattr(module, "__all__", ()):
            yield f"{package.name}.{name}"
            if callable(found := getattr(module, name)) and getattr(found, "__module__", "").startswith(
                "ctrlsum"
            ):
                takes = (
                    ()
                    if inspect.isclass(found) and issubclass(found, Exception)
                    else inspect.signature(found).parameters
                )
                yield from (f"{package.name}.{name}({place}: {each})" for place, each in enumerate(takes))


def test_nothing_public_has_gone_and_what_is_new_is_recorded():
    now, recorded = set(interface()), set(SNAPSHOT.read_text().splitlines())
    assert sorted(recorded - now) == [], "These have gone, which breaks programs."
    assert sorted(now - recorded) == [], "Add these to interface.txt."
