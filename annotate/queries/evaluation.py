"""What a corpus's outputs allow, and what to tell someone who starts a study of them in one step."""

from django.db.models import Count, QuerySet

from annotate.designs import PRESETS, Design
from annotate.models import Corpus, Output, Study, System
from annotate.queries.inputs import draw_of
from annotate.queries.recognisable import ITEMS_EXAMINED, giveaways, giveaways_in
from annotate.queries.sampling import failures_left_out
from ctrlsum.stats.wording import count

USUAL_RATERS_PER_ITEM = 3
MAX_SYSTEMS_EXAMINED = 30


def own_systems(corpus: Corpus) -> QuerySet[System]:
    """Those with uploaded or generated outputs, each with its number of them as `count`."""
    return corpus.systems.annotate(count=Count("outputs")).filter(count__gt=0).order_by("pk")


def suitable_designs(corpus: Corpus, systems: int) -> list[Design]:
    """The presets that need nothing but this many systems, and that this corpus's outputs can answer."""
    has_controls = Output.objects.filter(system__corpus=corpus).exclude(control="none").exists()
    return [
        design
        for design in PRESETS.values()
        if design.compares_systems
        and not design.has_target
        and design.min_systems <= systems
        and (has_controls or not design.needs_control)
    ]


def first_outputs(corpus: Corpus) -> list[Output]:
    """Each system's answer to one request, from which a researcher can see how their file was read."""
    outputs = Output.objects.filter(system__corpus=corpus).select_related("system", "article").order_by("pk")
    first = outputs.first()
    if not first:
        return []
    return list(outputs.filter(article=first.article, control=first.control, value=first.value))


def likely_giveaways(corpus: Corpus) -> list[str]:
    """What would let raters recognise a system, said before the study opens and it is too late to mend."""
    summaries = {}
    for system in own_systems(corpus)[:MAX_SYSTEMS_EXAMINED]:
        texts = system.outputs.exclude(text="").order_by("pk").values_list("text", flat=True)
        summaries[system.name] = list(texts[:ITEMS_EXAMINED])
    return giveaways_in(summaries)


def raters_per_item(invited: int) -> int:
    """The usual number, unless fewer people are invited and the study could then never finish."""
    return min(USUAL_RATERS_PER_ITEM, invited) if invited else USUAL_RATERS_PER_ITEM


def cautions(study: Study, items_wanted: int | None) -> list[str]:
    """Where a new study is not what its researcher may expect."""
    found = []
    items, per_item = study.items.count(), study.pool.answers_per_unit
    if items_wanted and items < items_wanted:
        found.append(f"Only {count(items, 'item')} could be compared, so the study has those.")
    found += failures_left_out(draw_of(study))
    if 0 < (invited := study.pool.enrolments.count()) < per_item:
        found.append(f"Each item needs {per_item} raters, so invite at least {per_item - invited} more.")
    if habits := giveaways(study):
        found.append(" ".join(["Raters could tell these systems apart without judging them.", *habits]))
    return found
