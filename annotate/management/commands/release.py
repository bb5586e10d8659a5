from argparse import ArgumentParser
from typing import Any

from annotate.actions.releases import start_release
from annotate.formats.huggingface import LICENCES
from annotate.management import base
from annotate.queries.corpora import corpus_named
from modelsvc import artifacts


class Command(base.Command):
    help = "Freeze a corpus's accepted summaries and ratings as its next release."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the corpus")
        parser.add_argument("--licence", choices=list(LICENCES), help="by default, the last release's")
        parser.add_argument(
            "--no-text", action="store_false", dest="with_text", help="leave the articles out"
        )
        parser.add_argument(
            "--creator", metavar="NAMES", help="with semicolons; by default, the last release's"
        )
        parser.add_argument("--url", help="where it will be published; by default, the last release's")

    def handle(self, *, name: str, licence: str | None, with_text: bool, **options: Any) -> None:
        corpus = corpus_named(name, options["project"])
        release = start_release(corpus, licence, with_text, creator=options["creator"], url=options["url"])
        base.see_through(release.job)
        release.refresh_from_db()
        assert release.artifact
        self.stdout.write(f"Release {release.version} is in {artifacts.folder(release.artifact)}")
