from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from annotate.actions.evaluating import evaluate
from annotate.actions.importer import name_from_file
from annotate.actions.imports import Target
from annotate.formats.mapped import Mapped
from annotate.management import base, pools, studies, tables


class Command(tables.Command, pools.LinksCommand):
    help = "Turn one file of outputs into an open study, and print its raters' links."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, help="a table with the columns article, system and summary")
        studies.add_study_arguments(parser, needs_raters=True)
        add("--corpus", metavar="NAME", help="created if it is new; default: the file's name")
        add("--articles", type=Path, metavar="FILE", help="the articles, if the outputs have only their ids")
        add("--system", metavar="NAME", help="for every row")
        add("--draft", action="store_true", help="do not open the study yet")
        add("--json", action="store_true", help="print the links as JSON")

    def handle(self, *, file: Path, articles: Path | None, **options: Any) -> None:
        request, invitation = studies.request_from(options), studies.invitation_from(options)
        outputs = self.table(file, options, system=options["system"])
        texts = Mapped(articles) if articles else None
        corpus = options["corpus"] or name_from_file(file.name)
        with base.progress_bar("Importing") as progress:
            report, launched = evaluate(
                outputs,
                partial(Target.named, corpus, options["project"], progress),
                request,
                invitation,
                articles=texts,
                is_open=not options["draft"],
            )
        self.say_how_read(outputs)
        if texts:
            self.say_how_read(texts)
        self.say(f"{report}\n{studies.account_of(launched, request.items)}")
        self.print_links(launched.study.pool, options["json"])
