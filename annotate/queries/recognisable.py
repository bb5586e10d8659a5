"""Whether raters could recognise a system by its casing or tokenisation, and the remedy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotate.models import Article, Candidate, Study
from annotate.queries.offers import Lineup
from ctrlsum.stats.wording import listed
from ctrlsum.text.surface import Tell, normalise, tells

# The items are in a random order, so the first few hundred show any habit that matters.
ITEMS_EXAMINED = 300


def normalised(lineup: Lineup) -> Lineup:
    source = Article.objects.values_list("text", flat=True).get(pk=lineup.request.article_id)
    texts = normalise([offer.text or "" for offer in lineup.offers.values()], source)
    offers = {
        name: replace(offer, text=text)
        for (name, offer), text in zip(lineup.offers.items(), texts, strict=True)
    }
    return Lineup(lineup.request, offers)


def giveaways(study: Study) -> list[str]:
    """A sentence for each habit that tells the study's systems apart, in the texts that raters see."""
    return [_sentence(tell) for tell in _tells(study)]


def telling_habits(study: Study) -> list[str]:
    return [tell.habit for tell in _tells(study)]


def _tells(study: Study) -> list[Tell]:
    if not study.design.compares_systems:
        return []
    candidates = Candidate.objects.filter(
        item__study=study, item__number__lte=ITEMS_EXAMINED, system__in=study.systems
    )
    summaries = defaultdict(list)
    for system, text in candidates.exclude(text="").order_by("pk").values_list("system", "text"):
        summaries[system].append(text)
    return tells(summaries)


def giveaways_in(summaries: Mapping[str, Sequence[str]]) -> list[str]:
    return [_sentence(tell) for tell in tells(summaries)]


def _sentence(tell: Tell) -> str:
    return f"Where it could show, {_shares(tell.having)} have {tell.habit}, against {_shares(tell.lacking)}."


def _shares(shares: Mapping[str, float]) -> str:
    low, high = f"{min(shares.values()):.0%}", f"{max(shares.values()):.0%}"
    share = low if low == high else f"{low} to {high}"
    return f"{share} of the summaries by {listed(list(shares))}"
