"""The calls that create and run a writing campaign."""

from typing import Any

from django.http import HttpRequest
from ninja import Router

from annotate.actions import launching
from annotate.api import pools, schemas
from annotate.api.access import get_in_project, member_of
from annotate.models import Campaign, Corpus
from annotate.queries.campaign_requests import CampaignRequest, plan_for
from annotate.queries.campaigns import design_file

router = Router()


@router.get("/corpora/{id}/campaigns", response=list[schemas.Named])
def list_campaigns(request: HttpRequest, id: int) -> Any:
    return get_in_project(request, Corpus, id).campaigns.order_by("-pk")


@router.post("/corpora/{id}/campaigns", response=schemas.Created)
def create_campaign(request: HttpRequest, id: int, wanted: schemas.CampaignIn) -> Any:
    """From a preset or the text of a design file. With "open", it opens once its articles are prepared."""
    corpus = get_in_project(request, Corpus, id)
    plan = plan_for(corpus, CampaignRequest(**wanted.model_dump(exclude={"writers", "open"})))
    invitation, user = launching.Invitation(wanted.writers), member_of(request).user
    campaign = launching.launch_campaign(corpus, plan, invitation, user, is_open=wanted.open)
    return pools.status_of(campaign) | pools.links_of(request, campaign.pool)


@router.get("/campaigns/{id}", response=schemas.Status)
def get_campaign(request: HttpRequest, id: int) -> Any:
    return pools.status_of(get_in_project(request, Campaign, id))


@router.post("/campaigns/{id}/open", response=schemas.Status)
def open_campaign(request: HttpRequest, id: int) -> Any:
    return pools.set_open(request, get_in_project(request, Campaign, id), True)


@router.post("/campaigns/{id}/close", response=schemas.Status)
def close_campaign(request: HttpRequest, id: int) -> Any:
    """No more tasks are handed out. Those under way may still be answered."""
    return pools.set_open(request, get_in_project(request, Campaign, id), False)


@router.get("/campaigns/{id}/design")
def campaign_design(request: HttpRequest, id: int) -> Any:
    """The design file, as TOML."""
    return pools.toml(design_file(get_in_project(request, Campaign, id)))


@router.post("/campaigns/{id}/writers", response=schemas.Links)
def invite_writers(request: HttpRequest, id: int, people: schemas.PeopleIn) -> Any:
    """A link for each name. A name that already has one keeps it."""
    pool = get_in_project(request, Campaign, id).pool
    return pools.links_of(request, pool, launching.invite(pool, launching.Invitation(people.names)))


@router.get("/campaigns/{id}/links", response=schemas.Links)
def campaign_links(request: HttpRequest, id: int) -> Any:
    """For an owner's token only."""
    return pools.links_of(request, get_in_project(request, Campaign, id).pool)
