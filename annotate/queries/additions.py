"""What was added to a study or dropped from it after it had opened, in sentences for the methods text."""

from django.db.models import Count, Max, Min

from annotate.models import Addition, Lease, Study
from annotate.queries.counting import dropped_items
from ctrlsum.stats.wording import count, listed

# More reasons for dropping items than this are not listed.
MAX_REASONS = 8


def what_was_added(addition: Addition) -> str:
    """Such as "20 more items and 2 more raters"."""
    of_panel = f" from the {addition.panel} panel" if addition.panel else ""
    if addition.is_new_panel:
        return f"another panel ({addition.panel}), to give {count(addition.answers, 'answer')} for each item"
    parts = []
    if addition.draw:
        parts.append(count(addition.items.count(), "more item"))
    if addition.answers:
        parts.append(f"{count(addition.answers, 'more answer')}{of_panel} for each item")
    if addition.raters:
        raters = count(addition.raters, "more rater")
        if addition.panel:
            raters += f" in the {addition.panel} panel"
        if addition.items_each:
            raters = f"places for {raters}, each to judge {addition.items_each:,} of the items"
        parts.append(raters)
    return listed(parts)


def describe(addition: Addition) -> str:
    when = "Before any answer counted"
    if addition.answers_before:
        when = f"After {count(addition.answers_before, 'answer')}"
    why = ", on the advice of an analysis of those answers," if addition.advised else ","
    text = f"{when}{why} the study was extended by {what_was_added(addition)}."
    if not (how := addition.draw):
        return text
    available = how["articles"] if how["one_an_article"] else how["requests"]
    in_group = f" in the group {how['group']}" if how["group"] else ""
    text += (
        f" The new items were drawn at random (seed {addition.seed}) "
        f"from the {available:,}{in_group} that it did not have"
    )
    if len(how["groups"]) > 1:
        text += ", taking from each group in turn"
    if how["identical"]:
        text += f", passing over {how['identical']:,} with identical summaries"
    return f"{text}."


def additions(study: Study) -> str:
    made = list(study.additions.order_by("pk"))
    sentences = [describe(addition) for addition in made]
    if any(addition.answers_before for addition in made):
        sentences.append(
            "The tests do not correct for any look at the results before the study was extended."
        )
    return " ".join(sentences)


def reasons_for_dropping(study: Study) -> str:
    """Follows the sentence of `Coverage.withdrawal` that counts the dropped items."""
    items = dropped_items(study)
    reasons = list(dict.fromkeys(items.values_list("dropped_because", flat=True)))
    if not reasons:
        return ""
    scored = Lease.objects.filter(unit__screen__item__in=items, slot__isnull=False, ratings__corrected=False)
    text = f"That left out {count(scored.distinct().count(), 'answer')}."
    if len(reasons) > MAX_REASONS:
        return text
    quoted = listed([f"“{reason}”" for reason in reasons])
    return f"{text} The {'reason given was' if len(reasons) == 1 else 'reasons given were'} {quoted}."


def raters_an_item(study: Study) -> str:
    """Such as "3 raters", or "3 to 5 raters" if some items were given more than others."""
    fewest = most = study.pool.answers_per_unit
    if study.is_imported or study.additions.exists():
        units = study.pool.units.filter(private=False, withdrawn=False).annotate(wanted=Count("slots"))
        span = units.aggregate(fewest=Min("wanted", default=fewest), most=Max("wanted", default=most))
        fewest, most = span["fewest"], span["most"]
    return count(most, "rater") if fewest == most else f"{fewest} to {most} raters"


def unshared_slots(study: Study) -> int:
    """How many screens are in nobody's share, in a study whose raters all have one."""
    enrolments = study.pool.enrolments
    if not enrolments.exists() or enrolments.filter(share="").exists():
        return 0
    return study.pool.slots.filter(free=True, reserved_for=None).count()
