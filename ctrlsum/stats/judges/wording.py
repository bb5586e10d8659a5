"""A judge's figures as sentences and tables."""

import math
from collections.abc import Mapping

from ctrlsum.stats.judges.alt_test import AltTest
from ctrlsum.stats.judges.correction import MIN_SAMPLE, Correction, Interval
from ctrlsum.stats.judges.likeness import WORDS, Bias, Likeness
from ctrlsum.stats.results import LEVEL
from ctrlsum.stats.scales import Scale
from ctrlsum.stats.tables import Table, with_notes
from ctrlsum.stats.wording import UNDEFINED, count, interval, listed, number, p_value

ALT_METHOD = (
    "The alternative annotator test (Calderon et al., 2025) leaves out each person in turn, and asks whether "
    "the judge is as close to the others as that person is, given an allowance of {epsilon:g}. The winning "
    "rate is the share of people for whom it is, after a Benjamini-Yekutieli correction, and 0.5 passes. The "
    "advantage is the share of answers on which the judge is at least as close."
)


def verdict(name: str, test: AltTest) -> str:
    if not test.people:
        return f"Whether {name} may replace the people cannot be tested, because {test.reason}."
    won = sum(each.replaceable for each in test.people.values())
    outcome = "may replace these people" if test.passes else "has not been shown fit to replace these people"
    sentence = (
        f"{name} {outcome}: it did as well as {won} of {len(test.people)} in the alternative annotator test "
        f"(epsilon {test.epsilon:g}, winning rate {number(test.winning_rate)}, "
        f"advantage {number(test.advantage)})."
    )
    if len(test.people) < 3:
        sentence += " The test is weak with fewer than three people."
    if test.left_out:
        sentence += f" It left out {count(len(test.left_out), 'rater')} with too few shared answers."
    return sentence


def judges_table(tests: Mapping[str, AltTest]) -> Table:
    rows = []
    for name, test in tests.items():
        passes = {True: "Yes", False: "No", None: ""}[test.passes]
        figures = number(test.winning_rate), number(test.advantage), str(len(test.people))
        rows.append((name, *figures, passes, test.reason))
    caption = ALT_METHOD.format(epsilon=next(iter(tests.values())).epsilon)
    return with_notes(caption, ("Judge", "Winning rate", "Advantage", "People", "Passes"), rows)


def people_table(test: AltTest) -> Table:
    rows = tuple(
        (name, str(each.items), number(each.judge_share), number(each.person_share), p_value(each.p_adjusted))
        for name, each in test.people.items()
    )
    header = ("Person left out", "Answers", "Judge as close", "Person as close", "Corrected p")
    return Table(ALT_METHOD.format(epsilon=test.epsilon), header, rows)


def agreement_table(found: Likeness) -> Table:
    rows = tuple(
        (name, f"{each.pairs}", number(each.same, "binary"), number(each.alpha), number(each.spearman))
        for name, each in (("Judge and a person", found.with_people), ("Two people", found.among_people))
    )
    caption = "Agreement of two answers about the same thing. Alpha is Krippendorff's, for ordinal data."
    return Table(caption, ("Between", "Pairs", "Same answer", "Alpha", "Spearman"), rows)


def bias_table(found: Likeness, scale: Scale) -> Table:
    biases: dict[str, Bias | None] = {"Shown first": found.first, f"{WORDS} more words": found.length}
    caption = "What sways the judge. The effect of length is that beyond its effect on the people."
    if found.flips is None:
        biases["Judge less people"] = found.leniency
    else:
        caption += (
            f" Figures are shares of wins. The order changed its answer for {found.flips:.0%} of pairs."
        )
    rows = []
    for name, bias in biases.items():
        if bias is None:
            rows.append((name, UNDEFINED, UNDEFINED, "too few items show it"))
        else:
            note = ""
            if bias.is_clear:
                note = "a clear bias" if bias is found.first else "clearly unlike the people"
            rows.append((name, number(bias.value, scale), interval(bias.low, bias.high, scale), note))
    return with_notes(caption, ("Bias", "Effect", "95% interval"), rows)


def ranking(correction: Correction, scale: Scale) -> str:
    best, *others = correction.systems
    figure = _with_interval(correction.systems[best].corrected, scale)
    if not others:
        return f"The corrected estimate for {best} is {figure}."
    beaten = [
        b
        for (a, b), each in correction.pairs.items()
        if a == best and each.corrected.value > 0 and each.p_adjusted is not None and each.p_adjusted < LEVEL
    ]
    level = [name for name in others if name not in beaten]
    sentence = f"{best} has the highest corrected estimate, {figure}"
    if beaten:
        sentence += f", and is significantly ahead of {_some(beaten, 'and')} (corrected p < 0.05)"
    if level:
        sentence += f", but cannot be told apart from {_some(level, 'or')}"
    return sentence + "."


def _some(names: list[str], conjunction: str) -> str:
    return listed(names, conjunction) if len(names) <= 4 else f"{len(names)} other systems"


def savings(correction: Correction) -> str:
    if not correction.has_other_items:
        return "The judge saved no human ratings, because it rated no items beyond the people's."
    if max(each.sample for each in correction.systems.values()) < MIN_SAMPLE:
        return f"The judge saved no human ratings: it is not used until people have rated {MIN_SAMPLE} items."
    if not correction.ratings_saved:
        return "The judge saved no human ratings: the people's own intervals are about as narrow."
    narrower = 1 - math.sqrt(correction.variance_left)
    return (
        f"The judge narrowed the intervals by {narrower:.0%}, which saved about "
        f"{count(correction.ratings_saved, 'human rating')} on top of the {correction.ratings:,} given."
    )


def systems_table(correction: Correction, scale: Scale) -> Table:
    rows = tuple(
        (
            name,
            *(_with_interval(each, scale) for each in (found.corrected, found.people, found.judge)),
            number(found.weight),
            f"{found.sample} + {found.rest}",
        )
        for name, found in correction.systems.items()
    )
    noun = "share of wins, with a tie as half" if correction.side_by_side else "mean"
    caption = (
        f"Each system's {noun}, with 95% intervals for these raters on other items. The corrected figure "
        "joins the judge's ratings to the people's by PPI++, with the given weight. The judge's own figure "
        "is model-labelled, and its interval says nothing about people. Items are the people's, and the "
        "further ones that only the judge rated."
    )
    return Table(caption, ("System", "Corrected", "People alone", "Judge alone", "Weight", "Items"), rows)


def pairs_table(correction: Correction, scale: Scale) -> Table:
    rows = tuple(
        (
            a,
            b,
            *(_with_interval(each, scale) for each in (found.corrected, found.people, found.judge)),
            p_value(found.p_adjusted),
        )
        for (a, b), found in correction.pairs.items()
    )
    noun = "A's wins less B's, as a share of their meetings" if correction.side_by_side else "A minus B"
    caption = (
        f"Differences, {noun}, with 95% intervals for these raters on other items. The p is that of the "
        "corrected difference, after Holm's correction. The judge's own figure is model-labelled."
    )
    header = ("System A", "System B", "Corrected", "People alone", "Judge alone", "Corrected p")
    return Table(caption, header, rows)


def _with_interval(found: Interval | None, scale: Scale) -> str:
    if found is None:
        return UNDEFINED
    if found.low is None:
        return number(found.value, scale)
    return f"{number(found.value, scale)} ({interval(found.low, found.high, scale)})"
