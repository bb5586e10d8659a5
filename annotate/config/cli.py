"""The `sumlab` script: Django's command line, with our commands first."""

import gc
import io
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from annotate.config.plugins import load_plugins
from ctrlsum.installation import own_version
from ctrlsum.registry import PluginError


def main() -> None:
    # Importing a large library makes many objects and little garbage, so frequent collections only slow it.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Reports quote users' text, which a terminal in an ASCII locale cannot always show.
            stream.reconfigure(errors="backslashreplace")
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotate.config.settings"
    try:
        django.setup()
        load_plugins()
    except (ImproperlyConfigured, OSError, PluginError) as error:
        sys.exit(f"sumlab: {error}")
    if sys.argv[1:] == ["--version"]:
        print(own_version())
    elif sys.argv[1:] in ([], ["-h"], ["--help"]):
        print("usage: sumlab COMMAND [--help]\n")
        for name in sorted(name for name, app in get_commands().items() if app == "annotate"):
            print(f"  {name:16}{load_command_class('annotate', name).help}")
        print("\nDjango's own commands work too: see `sumlab help`.")
    else:
        execute_from_command_line(["sumlab", *sys.argv[1:]])
