"""A campaign as a script asks for it: a preset or a design file, and the few choices that override either."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotate.designs.campaign_plan import (
    MAX_SUMMARIES_PER_ARTICLE,
    MAX_WRITERS_PER_ARTICLE,
    CampaignPlan,
    length_of,
)
from annotate.designs.own_requests import KINDS, OwnRequests, aspects_in
from annotate.errors import Refused
from annotate.models import Corpus
from annotate.queries.campaigns import plan_from_file
from annotate.queries.policies import offered_policies
from annotate.queries.study_requests import check_choices
from ctrlsum.checks import Length

# A campaign's presets differ only in their check policy. "custom" is the corpus's own.
PRESETS = ("default", "paper", "custom")
USUAL_NAME = "Campaign 1"
LIMITS = {
    "articles": (1, 10**6),
    "writers_per_article": (1, MAX_WRITERS_PER_ARTICLE),
    "summaries_per_article": (1, MAX_SUMMARIES_PER_ARTICLE),
    "seed": (0, 2**31 - 1),
}


@dataclass(frozen=True)
class CampaignRequest:
    """A choice that is None is left to the design file or, with a preset, has its usual value."""

    preset: str = ""
    # The text of a design file, and what to call it in a refusal.
    design: str = ""
    design_name: str = "The design"
    name: str | None = None
    articles: int | None = None
    writers_per_article: int | None = None
    seed: int | None = None
    summaries_per_article: int | None = None
    # The researcher's own requests. At most one of these three is given.
    aspects: Sequence[str] = ()
    column: str = ""
    no_request: bool = False
    # What the column holds, if its name does not say.
    kind: str = ""
    # Such as "3" for exactly three, "3+" or "40-60". At most one of the two is given.
    sentences: str = ""
    words: str = ""
    forbid_pasting: bool = False

    @property
    def choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", *LIMITS) if getattr(self, name) is not None}


def plan_for(corpus: Corpus, request: CampaignRequest) -> CampaignPlan:
    """A preset draws as the site's form does, leaving out the articles of earlier campaigns."""
    policies = offered_policies(corpus)
    check_choices(request.preset, request.design, list(policies), request.choices, LIMITS)
    own = _own_requests(request)
    if request.design:
        plan = plan_from_file(corpus, request.design, request.design_name)
        draws = (request.articles, request.seed, request.summaries_per_article, own)
        if plan.tasks and any(choice is not None for choice in draws):
            raise Refused(f"{request.design_name} lists its articles, so they cannot be drawn at random.")
    else:
        has_selection = corpus.topic_set_id is not None
        plan = CampaignPlan(
            USUAL_NAME,
            "",
            policies[request.preset],
            imported_pairs=not has_selection,
            only_new=True,
            record_growth=True,
        )
    if own:
        plan = replace(plan, own_requests=own, imported_pairs=False)
    forbid_pasting = plan.forbid_pasting or request.forbid_pasting
    length = _length(request) or plan.length
    return replace(plan, length=length, forbid_pasting=forbid_pasting, **request.choices)


def _own_requests(request: CampaignRequest) -> OwnRequests | None:
    if bool(request.aspects) + bool(request.column) + request.no_request > 1:
        raise Refused("Take the requests from aspects, or from a column, or have none. Choose one of those.")
    if request.kind and (request.kind not in KINDS or not request.column):
        raise Refused(f"'kind' says what a column holds. Give the column, and one of: {', '.join(KINDS)}.")
    if request.aspects:
        return OwnRequests("aspects", aspects_in(request.aspects))
    if request.column:
        return OwnRequests("column", column=request.column, kind=request.kind)
    return OwnRequests("none") if request.no_request else None


def _length(request: CampaignRequest) -> Length | None:
    if request.sentences and request.words:
        raise Refused("Give the length in sentences or in words, and not in both.")
    if not (typed := request.sentences or request.words):
        return None
    found = re.fullmatch(r"(\d{1,6})(\+|[-–](\d{1,6}))?", typed.replace(" ", ""))
    if not found:
        raise Refused(f"A length looks like 3, 3+ or 40-60, and not like “{typed[:20]}”.")
    most = None if found[2] == "+" else int(found[3] or found[1])
    return length_of("sentences" if request.sentences else "words", int(found[1]), most)
