"""What every command that reads a table shares: the options that say how, and the account of how it did."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotate.formats.mapped import OVERRIDES, SEPARATORS, Mapped, parse_map
from annotate.management import base


class Command(base.Command):
    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        add = parser.add_argument_group("how the file is read").add_argument
        add(
            "--map",
            action="extend",
            nargs="+",
            default=[],
            metavar="OURS=THEIRS",
            help="which column is which, such as article=story",
        )
        add("--ignore", action="append", default=[], metavar="COL", help="read as if it were not there")
        add("--where", action="append", default=[], metavar="COL=VALUE", help="keep only these rows")
        add(
            "--recode",
            action="extend",
            nargs="+",
            default=[],
            metavar="WORD=NUMBER",
            help="the score that a word stands for; with no number, a missing score",
        )
        add("--sheet", default="", metavar="NAME", help="of a workbook, by its name or number")
        add("--header-row", type=int, metavar="N", help="the row that names the columns, counted from 1")
        add("--encoding", default="", metavar="NAME", help="such as utf-8 or windows-1250")
        add("--separator", default="", metavar="NAME", help=f"{', '.join(SEPARATORS)}, or a character")
        return parser

    def table(self, file: Path, options: Mapping[str, Any], **constants: str | None) -> Mapped:
        """The file with what the options say of it. `constants` are values for every row."""
        given = {name: value for name, value in constants.items() if value}
        return Mapped(file, parse_map(options["map"]), given, **{name: options[name] for name in OVERRIDES})

    def say_how_read(self, source: Mapped) -> None:
        """On stderr, so that what goes to stdout can be piped."""
        self.stderr.write(source.notes.describe(source.name), style_func=str)
