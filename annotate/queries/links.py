"""The links by which people enter a campaign or a study. Each is a credential, so only owners may see them."""

from dataclasses import dataclass

from django.urls import reverse

from annotate.models import Enrolment, Pool, Recruitment


@dataclass(frozen=True)
class PersonalLink:
    name: str
    panel: str
    pseudonym: str
    url: str


def link_of(enrolment: Enrolment, site: str) -> PersonalLink:
    url = site + enrolment.get_absolute_url()
    return PersonalLink(enrolment.label, enrolment.panel, enrolment.participant.pseudonym, url)


def personal_links(pool: Pool, site: str) -> list[PersonalLink]:
    """The links of those who were invited by name, except any that have been revoked."""
    invited = pool.enrolments.exclude(label="").filter(revoked=False).select_related("participant")
    return [link_of(enrolment, site) for enrolment in invited.order_by("pk")]


def shared_link(pool: Pool, site: str) -> str | None:
    """The one link for strangers. Every campaign has one, and so has a study that recruits a crowd."""
    if pool.kind == Pool.Kind.WRITING or Recruitment.objects.filter(pool=pool).exists():
        return site + reverse("join", args=[pool.key])
    return None
