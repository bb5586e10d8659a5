"""Reading the inputs that a result recorded."""

from typing import Any, TypeVar

from django.db.models import Model

from annotate.designs import PILOT
from annotate.models import Experiment, Inputs, Release, Study, Training
from annotate.models.inputs import Draw, Recorded

Kind = TypeVar("Kind", bound=Recorded)


def recorded(owner: Release | Study | Training | Experiment, kind: type[Kind]) -> Kind | None:
    """None for what release 0.1 stored, and for an imported study."""
    data = Inputs.objects.filter(**owned_by(owner)).values_list("data", flat=True).first()
    if data is None:
        return None
    return kind(**data)


def draw_of(study: Study) -> Draw | None:
    """None also for a pilot, whose record is of verdicts."""
    return None if study.design.key == PILOT.key else recorded(study, Draw)


def owned_by(owner: Model) -> dict[str, Any]:
    return {type(owner).__name__.lower(): owner}
