import json
from argparse import ArgumentParser
from dataclasses import fields
from typing import Any

from annotate.actions.grids import Grid, start_grid
from annotate.errors import Refused
from annotate.management import base
from annotate.models import Experiment
from annotate.queries.corpora import corpus_named
from annotate.queries.datasets import release_of
from annotate.queries.modelling import loadable
from ctrlsum.training import PRESETS, TOPIC_METHODS
from modelsvc.models import Job


class Command(base.Command):
    help = "Train models by prompts on a release, and compare them. Run it again to resume."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="the corpus")
        add("--release", type=int, metavar="N", help="by default, the latest")
        add("--methods", nargs="*", choices=list(TOPIC_METHODS), default=["topic_phrases"])
        add("--models", nargs="+", default=[], help="hub names or folders")
        add("--sizes", nargs="+", type=int, default=[], metavar="PERCENT", help="for a learning curve")
        add("--epochs", nargs="+", type=int, default=[], metavar="N", help="for a learning curve")
        add("--preset", choices=list(PRESETS), default="quick")
        add("--set", action="extend", nargs="+", default=[], dest="changes", metavar="NAME=VALUE")
        add("--systems", nargs="+", default=[], metavar="NAME", help="further rows, besides lead-3")
        add("--articles", type=int, default=300, metavar="N", help="at most this many of the test split")
        add("--format", choices=["markdown", "latex", "csv", "json"], default="markdown")

    def handle(self, *, name: str, release: int | None, format: str, **options: Any) -> None:
        corpus = corpus_named(name, options["project"])
        chosen = {field.name: options[field.name] for field in fields(Grid)} | {
            "settings": options["changes"]
        }
        experiment = start_grid(release_of(corpus, release), Grid(**chosen))
        for job in Job.objects.filter(scope=corpus.scope, kind="seed_topics", state__in=Job.ACTIVE):
            base.see_through(job)
        for training in experiment.trainings.order_by("pk"):
            base.see_through(training.job)
        experiment.refresh_from_db()
        try:
            base.see_through(experiment.job)
        except Refused:
            # One system's failure must not hide what the others scored.
            if experiment.results.exists():
                self._print(Experiment.objects.get(pk=experiment.pk), format)
            raise
        self._print(experiment, format)

    def _print(self, experiment: Experiment, format: str) -> None:
        # Imported late, so that `sumlab --help` does not wait for matplotlib.
        from annotate.queries.captions import report

        results = list(experiment.results.select_related("system"))
        table = report(experiment, "topic", results).table
        if format == "json":
            rows = [
                {
                    "name": result.name,
                    "system": loadable(experiment.corpus.project_id, result.name),
                    "signature": result.system.signature,
                    "metrics": result.figures,
                }
                for result in results
            ]
            whole = {"signature": results[0].signature, "caption": table.caption, "results": rows}
            self.stdout.write(json.dumps(whole, indent=2))
        else:
            self.stdout.write(getattr(table, format)())
