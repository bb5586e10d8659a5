"""Reading the inputs that a result recorded."""

from typing import Any, TypeVar

from django.db.models import Model

from annotate.designs import PILOT
from annotate.models import Experiment, Inputs, Release, Study, Training
from annotate.models.inputs import Draw, Recorded

Kind = TypeVar("Kind", bound=Recorded)


def recorded(owner: Release | Study | Training | Experiment, kind: type[Kind]) -> Kind | None:
    """Return a result's recorded inputs. Results from release 0.1 and imported studies have none."""
    data = Inputs.objects.filter(**owned_by(owner)).values_list("data", flat=True).first()
    if data is None:
        return None
    return kind(**data)


def draw_of(study: Study) -> Draw | None:
    """Return how a study's items were drawn. A pilot has no such record, because it records verdicts."""
    return None if study.design.key == PILOT.key else recorded(study, Draw)


def owned_by(owner: Model) -> dict[str, Any]:
    return {type(owner).__name__.lower(): owner}
