import json
import tempfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from shutil import copytree
from typing import Any

from annotate.errors import Refused
from annotate.formats.datasets import TABLES, WRITERS, is_pair_of_topics
from annotate.formats.files import replacing
from annotate.formats.huggingface import write_folder
from annotate.management import base
from annotate.models import Corpus, Release
from annotate.queries import datasets
from annotate.queries.corpora import corpus_named
from modelsvc import artifacts


class Command(base.Command):
    help = "Write a corpus's accepted summaries, its ratings or its articles."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="the corpus")
        add(
            "--format",
            choices=[*WRITERS, "huggingface"],
            help="by default, as FILE's name says; a .csv file is newts if the summaries fit that layout",
        )
        add("--out", type=Path, required=True, metavar="FILE", help="for huggingface, a new folder")
        add("--table", choices=list(TABLES), default="summaries")
        add("--all", action="store_true", dest="everything", help="whatever their verdict")
        add("--no-text", action="store_false", dest="with_text", help="leave the articles out")
        add("--release", type=int, metavar="N", help="from this release, and not the live data")
        add("--manifest", type=Path, metavar="FILE", help="also write counts and a checksum")

    def handle(
        self, *, name: str, out: Path, table: str, everything: bool, with_text: bool, **options: Any
    ) -> None:
        corpus = corpus_named(name, options["project"])
        source, release = datasets.source_of(corpus, everything=everything, with_text=with_text), None
        if options["release"] is not None:
            if everything or not with_text:
                raise Refused("A release is frozen: --all and --no-text cannot change it.")
            release = datasets.release_of(corpus, options["release"])
            source = partial(datasets.frozen, release)
        format = options["format"] or _format_for(out, corpus, table, release)
        if format == "huggingface":
            if out.exists() or not out.parent.is_dir():
                raise Refused(f"Cannot write {out}: name a new folder in one that exists.")
            if not release and not datasets.has_data(corpus):
                raise Refused(datasets.why_empty(corpus))
            with tempfile.TemporaryDirectory(dir=out.parent) as scratch, base.progress_bar("Exporting"):
                draft = Path(scratch, "files")
                draft.mkdir()
                if release and release.artifact:
                    copytree(artifacts.folder(release.artifact), draft, dirs_exist_ok=True)
                else:
                    licence, credit = datasets.last_licence(corpus), datasets.last_credit(corpus)
                    about = datasets.about(corpus, licence=licence, with_text=with_text, **credit)
                    write_folder(draft, source, about)
                draft.rename(out)
            self.stdout.write(f"Wrote {out}.")
            return
        with replacing(out) as file, base.progress_bar("Exporting"):
            written = datasets.export(corpus, source, table, format, file)
            if options["manifest"]:
                with replacing(options["manifest"]) as beside:
                    beside.write(json.dumps(written, indent=2).encode())
        self.stdout.write(
            f"Wrote {out}. Rows: {written['rows']:,}. {table.capitalize()}: {written[table]:,}."
        )
        if not written["rows"]:
            self.stdout.write(datasets.why_empty(corpus, table))


def _format_for(out: Path, corpus: Corpus, table: str, release: Release | None) -> str:
    if out.suffix[1:] in WRITERS and out.suffix != ".csv":
        return out.suffix[1:]
    if table != "summaries":
        return "csv" if out.suffix == ".csv" else "newts"
    if release:
        fits = all(map(is_pair_of_topics, datasets.frozen(release, table)))
    else:
        fits = datasets.fits_newts(corpus)
    return "newts" if fits else "csv"
