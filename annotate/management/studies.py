"""What `sumlab evaluate` and `sumlab study create` share: a new study's options, and the account of it."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from annotate.actions.evaluating import Launched
from annotate.actions.launching import Invitation
from annotate.designs import PRESETS
from annotate.formats.design_file import MAX_CHARACTERS
from annotate.management.pools import design_named, people_named, site, state_of
from annotate.queries import evaluation
from annotate.queries.recognisable import giveaways
from annotate.queries.study_requests import StudyRequest
from ctrlsum.stats.wording import count


def add_study_arguments(parser: ArgumentParser, *, needs_raters: bool) -> None:
    add = parser.add_argument
    add("--design", required=True, metavar="PRESET|FILE", help=f"a design file, or: {', '.join(PRESETS)}")
    add(
        "--raters",
        action="extend",
        nargs="+",
        required=needs_raters,
        default=[],
        metavar="NAME",
        help="who gets a link, or how many people do",
    )
    add_invitation_arguments(parser)
    add = parser.add_argument_group("choices that override the design").add_argument
    add("--name", help="of the study; default: its design's")
    add("--systems", action="extend", nargs="+", metavar="NAME", help="those to compare; default: all")
    add("--target", metavar="NAME", help="in a forced choice, the system that is the right answer")
    add("--items", type=int, metavar="N", help="at most this many, drawn at random; default: 100")
    add("--raters-per-item", type=int, metavar="N", help="default: 3, or all raters if there are fewer")
    add("--seed", type=int, metavar="N")
    add("--normalise", action="store_true", default=None, help="give all summaries one casing and spacing")


def add_invitation_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--panel", default="", metavar="NAME", help="such as expert; reported apart")
    parser.add_argument(
        "--first-come", action="store_true", help="each rates what is free, not an even share"
    )


def request_from(options: Mapping[str, Any]) -> StudyRequest:
    names = ("name", "systems", "target", "items", "raters_per_item", "seed", "normalise")
    choices = {name: options[name] for name in names}
    return StudyRequest(**design_named(options["design"], list(PRESETS), MAX_CHARACTERS), **choices)


def invitation_from(options: Mapping[str, Any]) -> Invitation:
    return Invitation(people_named(options["raters"], "Rater"), options["panel"], options["first_come"])


def account_of(launched: Launched, items_wanted: int | None) -> str:
    study = launched.study
    lines = [] if launched.is_new else ["An earlier run made this study, so it was not made again."]
    lines.append(
        f"“{study.name}” is {state_of(study.pool)}: {count(study.items.count(), 'item')}, with "
        f"{count(study.pool.answers_per_unit, 'rater')} for each. It is at {site()}{study.get_absolute_url()}"
    )
    if study.systems:
        lines.append(f"Systems: {'; '.join(study.systems)}.")
    lines += evaluation.cautions(study, items_wanted)
    if giveaways(study):
        lines.append("To hide such habits, start another study with --normalise and a new --name.")
    return "\n".join(lines)
