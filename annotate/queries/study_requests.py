"""A study as a script asks for it: a preset or a design file, and the few choices that override either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotate.designs import PRESETS, rules
from annotate.designs.plan import StudyPlan
from annotate.errors import Refused
from annotate.models import Corpus
from annotate.queries import evaluation
from annotate.queries.offers import system_names
from annotate.queries.plans import plan_from_file

LIMITS = {"items": (1, 100_000), "raters_per_item": (1, 50), "seed": (0, 2**31 - 1)}


@dataclass(frozen=True)
class StudyRequest:
    """A choice that is None is left to the design file or, with a preset, has its usual value."""

    preset: str = ""
    # The text of a design file, and what to call it in a refusal.
    design: str = ""
    design_name: str = "The design"
    name: str | None = None
    systems: Sequence[str] | None = None
    target: str | None = None
    items: int | None = None
    raters_per_item: int | None = None
    seed: int | None = None
    normalise: bool | None = None

    @property
    def choices(self) -> dict[str, Any]:
        names = ("name", "systems", "target", "normalise", *LIMITS)
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


def plan_for(
    corpus: Corpus, request: StudyRequest, invited: int, usual_systems: Sequence[str] = ()
) -> StudyPlan:
    """The plan, checked against the corpus. `usual_systems` are compared if nothing else names any."""
    check_choices(request.preset, request.design, list(PRESETS), request.choices, LIMITS)
    usual_systems = usual_systems or [system.name for system in evaluation.own_systems(corpus)]
    if request.design:
        plan = plan_from_file(corpus, request.design, request.design_name, request.choices, usual_systems)
        if plan.item_list and request.items is not None:
            raise Refused(f"{request.design_name} lists its items, so their number cannot be chosen.")
        return plan
    design = PRESETS[request.preset]
    plan = StudyPlan(design.name, design, usual_systems, raters_per_item=evaluation.raters_per_item(invited))
    plan = replace(plan, **request.choices)
    rules.check_plan(plan, system_names(corpus))
    return plan


def check_choices(
    preset: str,
    design: str,
    presets: Sequence[str],
    choices: Mapping[str, Any],
    limits: Mapping[str, tuple[int, int]],
) -> None:
    """The checks that a request for a study shares with one for a campaign."""
    if bool(preset) == bool(design):
        raise Refused("Give either a preset or a design file that is not empty.")
    if preset and preset not in presets:
        raise Refused(f"There is no preset '{preset}'. Choose from: {', '.join(presets)}.")
    name = choices.get("name")
    if name is not None and (not name.strip() or len(name) > 100 or not name.isprintable()):
        raise Refused("A name needs 1 to 100 printable characters.")
    for choice, (low, high) in limits.items():
        if not low <= choices.get(choice, low) <= high:
            raise Refused(f"'{choice}' must be from {low} to {high:,}.")
