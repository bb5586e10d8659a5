"""The calls that run a model judge, and fetch its report."""

from typing import Any

from django.http import HttpRequest
from ninja import Router

from annotate.actions import judges
from annotate.api import schemas
from annotate.api.access import get_in_project, member_of
from annotate.errors import Refused
from annotate.models import Judge, Study
from annotate.queries import judge_reports
from annotate.queries.chat import chat_settings
from annotate.queries.judge_answers import exported
from annotate.views.access import require_hub_systems
from ctrlsum.stats.judges.alt_test import USUAL_EPSILON

router = Router()


@router.post("/studies/{id}/judges", response=schemas.Started)
def start_judge(request: HttpRequest, id: int, wanted: schemas.JudgeIn) -> Any:
    """Without "token_cap", a model at an endpoint is refused, and the reply gives the estimate."""
    study, member = get_in_project(request, Study, id), member_of(request)
    require_hub_systems(member, [wanted.model])
    settings = chat_settings(member.project_id, wanted.model)
    name = wanted.name or wanted.model[:100]
    return judges.create_within_cap(
        study, name, settings, wanted.further_items, wanted.token_cap, member.user, wanted.questions
    )


@router.get("/studies/{id}/judges", response=list[schemas.Named])
def list_judges(request: HttpRequest, id: int) -> Any:
    return get_in_project(request, Study, id).judges.order_by("pk")


@router.get("/judges/{id}")
def judge_report(request: HttpRequest, id: int, epsilon: float = USUAL_EPSILON) -> dict[str, Any]:
    """Its agreement with people, the alternative annotator test, and the corrected estimates."""
    judge = get_in_project(request, Judge, id)
    if not 0 <= epsilon < 1:
        raise Refused("Epsilon is from 0 to below 1, such as 0.15.")
    return judge_reports.report_json(judge, epsilon)


@router.get("/judges/{id}/answers")
def judge_answers(request: HttpRequest, id: int) -> list[dict[str, Any]]:
    """Every answer with its reason. They are model-labelled."""
    return list(exported(get_in_project(request, Judge, id)))
