import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from annotate.actions import judges
from annotate.actions.judge_imports import import_judges
from annotate.errors import Refused
from annotate.management import base, pools, tables
from annotate.models import Judge, Study
from annotate.queries import judge_answers, judge_comparisons, judge_reports
from annotate.queries.chat import chat_settings
from annotate.queries.judges import is_stale
from ctrlsum.stats.judges.alt_test import USUAL_EPSILON


class Command(tables.Command):
    help = "Have a chat model judge a study, or import a judge's scores, and check it against the people."
    in_project = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="its name or its id")
        parser.add_argument("--corpus", default="", metavar="NAME")
        what = parser.add_mutually_exclusive_group()
        what.add_argument(
            "--model", metavar="NAME", help="a chat model of the project, or such as chat:llama3:8b"
        )
        what.add_argument("--scores", type=Path, metavar="FILE", help="import a judge's scores")
        parser.add_argument("--name", default="", help="the judge's; alone, it picks the one to report on")
        parser.add_argument(
            "--further-items", type=int, default=300, metavar="N", help="for the judge alone (300)"
        )
        parser.add_argument(
            "--ask", action="append", default=[], metavar="CRITERION=QUESTION", help="for an imported study"
        )
        parser.add_argument(
            "--cap", type=int, default=base.USUAL_CAP, metavar="TOKENS", help="the most to use"
        )
        parser.add_argument("--estimate", action="store_true", help="print the estimate, and do nothing")
        parser.add_argument("--epsilon", type=float, default=USUAL_EPSILON, help="as for validate")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(self, *, name: str, epsilon: float, **options: Any) -> None:
        if not 0 <= epsilon < 1:
            raise Refused(f"--epsilon is from 0 to below 1, and not {epsilon:g}.")
        if options["estimate"] and not options["model"]:
            raise Refused("--estimate needs --model.")
        study = pools.one_named(Study.objects.all(), options["study"], "study", options)
        if options["scores"]:
            source = self.table(options["scores"], options)
            shown = import_judges(study, source, name, None)
            self.say_how_read(source)
        elif options["model"]:
            shown = self._run(study, name or options["model"][:100], options)
        else:
            shown = [each for each in study.judges.order_by("pk") if name in ("", each.name)]
            if not shown:
                raise Refused(f"“{study.name}” has no such judge. Add one with --model or --scores.")
        if options["json"] and shown:
            found = [judge_reports.report_json(each, epsilon) for each in shown]
            self.stdout.write(json.dumps({"judges": found}, indent=2))
            return
        for each in shown:
            self.stdout.write("\n\n".join(_printed(each, epsilon)))

    def _run(self, study: Study, name: str, options: dict[str, Any]) -> list[Judge]:
        """The same command again goes on with the judge that it made."""
        settings = chat_settings(study.corpus.project_id, options["model"])
        with transaction.atomic():
            judge = study.judges.filter(name=name).first()
            if not judge or not judge.chat or not judges.is_run_by(judge, settings):
                questions = dict(each.partition("=")[::2] for each in options["ask"])
                judge = judges.create(study, name, settings, options["further_items"], None, questions)
            quote = judges.quote(judge)
            items, own = judge.items.count(), study.items.count()
            self.stderr.write(
                f"Items: {items:,}, of which {max(0, items - own):,} are further ones.", style_func=str
            )
            self.stderr.write(str(quote), style_func=str)
            if options["estimate"]:
                transaction.set_rollback(True)
                return []
            if settings.endpoint:
                base.require_room(options["cap"] - judge.allowance.tokens, quote.estimate)
            judge = judges.allow(judge, options["cap"], None)
        if judge.job:
            base.see_through(judge.job)
        judge = Judge.objects.get(pk=judge.pk)
        if settings.endpoint:
            self.stderr.write(f"Tokens used: {judge.allowance.tokens:,}.", style_func=str)
        return [judge]


def _printed(judge: Judge, epsilon: float) -> list[str]:
    compared = judge_comparisons.all_comparisons(judge, epsilon)
    parts = [f"# {judge.name}", judge_reports.method(judge, compared)]
    if is_stale(judge):
        return [
            *parts,
            "The draft has changed since this judge was added, so it is not compared with people.",
        ]
    for criterion in judge_answers.criteria_of(judge):
        comparisons = [each for each in compared if each.criterion.name == criterion.name]
        if not comparisons and (alone := judge_comparisons.alone(judge, criterion)):
            parts += [f"## {criterion.name}", alone.markdown()]
        for each in comparisons:
            parts += [
                f"## {each.title}",
                each.verdict,
                *(each.tables[name].markdown() for name in ("agreement", "bias")),
            ]
            for found in each.estimates:
                parts += [f"{found.sentence} {found.savings}", found.systems.markdown()]
                parts += [found.pairs.markdown()] if found.pairs.rows else []
    return parts
