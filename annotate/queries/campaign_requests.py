"""A campaign as a script asks for it: a preset or a design file, and the few choices that override either."""

from dataclasses import dataclass, replace
from typing import Any

from annotate.designs.campaign_plan import INSTRUCTIONS, MAX_WRITERS_PER_ARTICLE, CampaignPlan
from annotate.errors import Refused
from annotate.models import Corpus
from annotate.queries.campaigns import plan_from_file
from annotate.queries.policies import offered_policies
from annotate.queries.study_requests import check_choices

# A campaign's presets differ only in their check policy. "custom" is the corpus's own.
PRESETS = ("default", "paper", "custom")
USUAL_NAME = "Campaign 1"
LIMITS = {"articles": (1, 10**6), "writers_per_article": (1, MAX_WRITERS_PER_ARTICLE), "seed": (0, 2**31 - 1)}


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

    @property
    def choices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", *LIMITS) if getattr(self, name) is not None}


def plan_for(corpus: Corpus, request: CampaignRequest) -> CampaignPlan:
    """A preset draws as the site's form does, leaving out the articles of earlier campaigns."""
    policies = offered_policies(corpus)
    check_choices(request.preset, request.design, list(policies), request.choices, LIMITS)
    if request.design:
        plan = plan_from_file(corpus, request.design, request.design_name)
        if plan.tasks and (request.articles is not None or request.seed is not None):
            raise Refused(f"{request.design_name} lists its articles, so they cannot be drawn at random.")
    else:
        has_selection = corpus.topic_set_id is not None
        plan = CampaignPlan(
            USUAL_NAME,
            INSTRUCTIONS,
            policies[request.preset],
            imported_pairs=not has_selection,
            only_new=True,
        )
    return replace(plan, **request.choices)
