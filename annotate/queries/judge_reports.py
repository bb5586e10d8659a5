"""What a reader is told about a judge: its cautions, its methods paragraph and its whole report."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import Count

from annotate.models import Judge
from annotate.queries.inputs import draw_of
from annotate.queries.judge_answers import (
    FAILED,
    criteria_of,
    item_numbers,
    judgements,
    scored,
)
from annotate.queries.judge_comparisons import Comparison, all_comparisons
from annotate.queries.judges import is_stale
from annotate.queries.sampling import failures_left_out
from ctrlsum.stats.wording import count, in_sentence, listed


def cautions(judge: Judge) -> list[str]:
    """What a reader must know before trusting the judge's figures."""
    given, study, found = judgements(judge), judge.study, []
    total = given.count()
    failures = Counter(dict(given.exclude(failure="").values_list("failure").annotate(Count("pk"))))
    if failures:
        ways = listed([f"{FAILED[name]} for {number:,}" for name, number in failures.most_common()])
        found.append(f"Of {count(total, 'question')}, the judge {ways}. Those have no score.")
    if short := given.filter(short_read=True).count():
        found.append(
            f"For {count(short, 'question')}, the server may have cut the screen short. Widen its context."
        )
    served = sorted(set(given.exclude(served_model="").values_list("served_model", flat=True).distinct()))
    if len(served) > 1:
        found.append(f"The endpoint answered with more than one model: {listed(served[:5])}.")
    if left := judge.items.filter(done=False).count():
        found.append(f"The judge has yet to rate {count(left, 'item')}.")
    had = set(judge.items.values_list("article", "control", "value"))
    live = study.items.exclude(screens__unit__withdrawn=True).values_list("article", "control", "value")
    if missing := len(set(live) - had):
        found.append(f"The judge was not given {count(missing, 'item')} of the study.")
    how = draw_of(study)
    found += failures_left_out(how)
    if judge.chat and how:
        own = [name for name, mark in how.signatures.items() if f"|model:{judge.settings.model}|" in mark]
        if own:
            found.append(f"The same model wrote {listed(own)}, and judges tend to favour their own text.")
    if judge.chat and study.is_imported:
        found.append("Its questions were typed for it, and may differ from those that the people were asked.")
    if not judge.chat and had - set(item_numbers(judge)):
        found.append(
            "The corrected figures hold only if the study's items are a random sample of the file's."
        )
    return found


def method(judge: Judge, compared: Sequence[Comparison]) -> str:
    """A paragraph for a paper. It names only the items that got a score, and the analyses that could run."""
    items, own = judge.items.filter(pk__in=scored(judge).values("item")), item_numbers(judge)
    shared = sum(request in own for request in items.values_list("article", "control", "value"))
    further = items.count() - shared
    if not shared and not further:
        return " ".join([f"{judge.name} has given no score.", *cautions(judge)])
    asked = listed([in_sentence(each.name) for each in criteria_of(judge)])
    if judge.chat:
        settings, given = judge.settings, judgements(judge)
        served = (
            given.exclude(served_model="").values_list("served_model", flat=True).first() or settings.model
        )
        temperature = (
            "its own temperature" if settings.temperature is None else f"temperature {settings.temperature:g}"
        )
        rubric = (
            "from a rubric written for it"
            if judge.study.is_imported
            else "on the same screens and rubric as our raters"
        )
        sentences = [
            f"{served}, at {temperature}, rated {asked} blind, {rubric}, without their practice round."
        ]
        if any(each.kind.shown_at_once for each in judge.design.criteria):
            sentences.append(
                "Each pair was shown in both orders, and an answer that flipped counted as a tie."
            )
        if again := given.filter(asked_again=True).count():
            sentences.append(
                f"Of {count(given.count(), 'question')}, {again:,} had to be put again on their own."
            )
    else:
        sentences = [f"{judge.name} rated {asked} outside sumlab."]
    sentences.append(f"It rated {shared:,} of the study's items")
    sentences[-1] += (
        f", and {further:,} more{' drawn in the same way' if judge.chat else ''}." if further else "."
    )
    sentences.append("Its ratings are model-labelled, and enter none of the human figures.")
    if not compared:
        sentences.append("It has not been checked against people.")
    if tests := [each.test for each in compared if each.test.people]:
        sentences.append(
            "We compared it with the raters by the alternative annotator test (Calderon et al., 2025), with "
            f"epsilon {tests[0].epsilon:g}."
        )
    if any(found.has_other_items for each in compared for found in each.corrections.values()):
        sentences.append(
            "We corrected its means and differences by the human ratings with PPI++ (Angelopoulos et al., "
            "2023), taking items as the units. The intervals hold for these raters on other items."
        )
    return " ".join([*sentences, *cautions(judge)])


def report_json(judge: Judge, epsilon: float) -> dict[str, Any]:
    found = all_comparisons(judge, epsilon)
    return {
        "id": judge.pk,
        "name": judge.name,
        "provenance": judge.provenance,
        "signature": judge.signature,
        "job_id": judge.job_id,
        "stale": is_stale(judge),
        "epsilon": epsilon,
        "cautions": cautions(judge),
        "method": method(judge, found),
        "results": [each.to_json() for each in found],
    }
