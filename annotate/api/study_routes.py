"""The calls that create and run a rating study."""

from typing import Any

from django.http import HttpRequest
from ninja import Router

from annotate.actions import launching
from annotate.api import pools, schemas
from annotate.api.access import get_in_project, member_of
from annotate.models import Corpus, Study
from annotate.queries import corpora, evaluation
from annotate.queries.plans import design_file
from annotate.queries.study_requests import StudyRequest, plan_for

router = Router()


# Clients that were generated from release 0.1's description know the call by this id.
@router.get(
    "/corpora/{id}/studies", response=list[schemas.Named], operation_id="annotate_api_routes_list_studies"
)
def list_studies(request: HttpRequest, id: int) -> Any:
    return corpora.studies(get_in_project(request, Corpus, id))


@router.post("/corpora/{id}/studies", response=schemas.Created)
def create_study(request: HttpRequest, id: int, wanted: schemas.StudyIn) -> Any:
    """From a preset or the text of a design file. With raters and "open", the links work at once."""
    corpus = get_in_project(request, Corpus, id)
    asked = StudyRequest(**wanted.model_dump(exclude={"raters", "panel", "first_come", "open"}))
    invitation = launching.Invitation(wanted.raters, wanted.panel, wanted.first_come)
    plan = plan_for(corpus, asked, len(wanted.raters))
    study = launching.launch(corpus, plan, invitation, member_of(request).user, is_open=wanted.open)
    cautions = evaluation.cautions(study, asked.items)
    return pools.status_of(study) | pools.links_of(request, study.pool) | {"cautions": cautions}


@router.get("/studies/{id}", response=schemas.Status)
def get_study(request: HttpRequest, id: int) -> Any:
    return pools.status_of(get_in_project(request, Study, id))


@router.post("/studies/{id}/open", response=schemas.Status)
def open_study(request: HttpRequest, id: int) -> Any:
    return pools.set_open(request, get_in_project(request, Study, id), True)


@router.post("/studies/{id}/close", response=schemas.Status)
def close_study(request: HttpRequest, id: int) -> Any:
    """No more screens are handed out. Those under way may still be answered."""
    return pools.set_open(request, get_in_project(request, Study, id), False)


@router.get("/studies/{id}/design")
def study_design(request: HttpRequest, id: int) -> Any:
    """The design file, as TOML."""
    return pools.toml(design_file(get_in_project(request, Study, id)))


@router.post("/studies/{id}/raters", response=schemas.Links)
def invite_raters(request: HttpRequest, id: int, people: schemas.RatersIn) -> Any:
    """A link for each name. A name that already has one keeps it."""
    pool = get_in_project(request, Study, id).pool
    return pools.links_of(request, pool, launching.invite(pool, launching.Invitation(**people.model_dump())))


@router.get("/studies/{id}/links", response=schemas.Links)
def study_links(request: HttpRequest, id: int) -> Any:
    """For an owner's token only."""
    return pools.links_of(request, get_in_project(request, Study, id).pool)
