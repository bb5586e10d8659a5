"""The links by which people enter a campaign or a study. Each is a credential, for owners' eyes only."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse

from annotate.models import Enrolment, Pool, Recruitment


@dataclass(frozen=True)
class PersonalLink:
    name: str
    panel: str
    pseudonym: str
    url: str


def _link_of(enrolment: Enrolment, site: str) -> PersonalLink:
    url = site + enrolment.get_absolute_url()
    return PersonalLink(enrolment.label, enrolment.panel, enrolment.participant.pseudonym, url)


def personal_links(pool: Pool, site: str, only: Sequence[Enrolment] | None = None) -> list[PersonalLink]:
    """The links of all who were invited by name, or of `only` these. A revoked link is left out."""
    invited = pool.enrolments.exclude(label="").select_related("participant").order_by("pk")
    return [_link_of(each, site) for each in (invited if only is None else only) if not each.revoked]


def shared_link(pool: Pool, site: str) -> str | None:
    """The one link for strangers. Every campaign has one, and so has a study that recruits a crowd."""
    if pool.kind == Pool.Kind.WRITING or Recruitment.objects.filter(pool=pool).exists():
        return site + reverse("join", args=[pool.key])
    return None
