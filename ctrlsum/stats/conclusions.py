"""What an analysis shows, in sentences."""

import math

from ctrlsum.stats.advice import ADDED_ITEMS, NEW_RATERS
from ctrlsum.stats.results import LEVEL, Advice, Analysis, Pair
from ctrlsum.stats.standings import PANEL, RATERS, Standings
from ctrlsum.stats.wording import (
    FEW_RATERS,
    count,
    in_sentence,
    interval,
    listed,
    number,
    p_equals,
    rounded_up,
)

MAX_NAMED = 4
MAX_ADVICE = 3
ONE_RATER = "One rater cannot show what others would see. Add at least two more."
# An imported table of one criterion names it after its column, which says nothing in a sentence.
UNNAMED_CRITERIA = ("", "score", "rating", "rank")


def _names(names: list[str]) -> str:
    return f"{len(names)} other systems" if len(names) > MAX_NAMED else listed(names)


def sentence(standings: Standings, criterion: str = "", baseline: str = "") -> str:
    """One sentence for a paper, about the baseline if one is named, or else about the best system.

    If the systems were not rated alike, a caution follows it.
    """
    if baseline and baseline not in standings.analysis.systems:
        raise ValueError(f"No system is named {baseline!r}. The systems are {listed(standings.order)}.")
    on = f" on {in_sentence(criterion)}" if criterion.lower() not in UNNAMED_CRITERIA else ""
    return f"{_sentence(standings, on, baseline)} {standings.caution}".strip()


def _sentence(standings: Standings, on: str, baseline: str) -> str:
    analysis, order = standings.analysis, standings.order
    best = _with_figure(standings, order[0])
    if len(order) == 1:
        return f"{best} was the only system rated{on}."
    if not analysis.sd:
        return f"Every rating{on} was the same, so no system was rated better than another."
    opening = f"{best} was rated best{on}"
    first, *others = standings.places
    if level := [place.system for place in others if place.figure == first.figure]:
        opening = f"{best} was rated joint best{on}, with {_names(level)}"
    if not standings.tested:
        reason = analysis.pairs[0].reason or "too little variation"
        return f"{opening}, but no test {standings.test.described} is possible ({reason})."
    if len(order) == 2:
        return _about_two(standings, on)
    if baseline:
        return _about_baseline(standings, baseline, on, standings.test.level)
    return _about_best(standings, opening)


def _about_best(standings: Standings, opening: str) -> str:
    (best, *others), level = standings.order, standings.test.level
    beaten = standings.behind(best)
    tested = [name for name in others if standings.was_tested(best, name)]
    rivals = [name for name in tested if not standings.differ(best, name)]
    if len(beaten) == len(others):
        return f"{opening}, and significantly better than every other system ({level})."
    if not tested:
        return f"{opening}, but could not be tested against the other systems."
    if not beaten:
        text = f"{opening}, but not significantly better than any other system ({level})"
    else:
        text = f"{opening}, and significantly better than {_names(beaten)} ({level})"
        if len(rivals) > MAX_NAMED:
            text += f", but could not be told apart from the other {len(rivals)}"
        elif rivals:
            text += f", but could not be told apart from {listed(rivals, 'or')}"
    if untested := [name for name in others if name not in tested]:
        text += f"; it could not be tested against {_names(untested)}"
    return f"{text}."


def _with_figure(standings: Standings, name: str) -> str:
    figure = standings.test.system(standings.analysis.systems[name])[0]
    return f"{name} ({number(figure, standings.analysis.scale)})"


def _about_two(standings: Standings, on: str) -> str:
    pair, scale = standings.analysis.pairs[0], standings.analysis.scale
    first, second = (_with_figure(standings, name) for name in standings.leader(pair))
    figures = f"{_figures(standings, pair)}, {standings.test.described}"
    if standings.found:
        return f"{first} was rated significantly better than {second}{on} ({figures})."
    if pair.exact and pair.difference and standings.test.pair and standings.test.pair(pair)[1] is None:
        analysis = standings.analysis
        sample = count(analysis.n_items, "item")
        if standings.test is RATERS and analysis.n_raters < analysis.n_items:
            sample = count(analysis.n_raters, "rater")
        return (
            f"{first} was unanimously rated better than {second}{on}, but {sample} are too few for an exact "
            f"test to be significant ({figures})."
        )
    text = f"{first} and {second} did not differ significantly{on} ({figures})"
    if (largest := standings.at_most(pair)) is not None:
        text += f", and there is no difference larger than {rounded_up(largest, scale)}"
    return f"{text}."


def _about_baseline(standings: Standings, baseline: str, on: str, level: str) -> str:
    clauses = []
    for names, word in ((standings.ahead_of(baseline), "better"), (standings.behind(baseline), "worse")):
        if names:
            clauses.append(f"{_names(names)} {'was' if len(names) == 1 else 'were'} significantly {word}")
    found = " and ".join(clauses) or "no system was significantly better or worse"
    return f"Compared with {_with_figure(standings, baseline)}{on}, {found} ({level})."


def _figures(standings: Standings, pair: Pair) -> str:
    """A pair's difference from its leader's side, with the interval, effect size and p."""
    test, scale = standings.test, standings.analysis.scale
    p = p_equals(test.p(pair))
    if test.pair is None:
        return p
    difference, low, high = test.pair(pair)
    sign = 1 if standings.leader(pair)[0] == pair.a else -1
    parts = [f"difference {number(sign * difference, scale)}"]
    if low is not None and high is not None:
        low, high = sorted((sign * low, sign * high))
        parts.append(f"95% interval {interval(low, high, scale)}")
    # The effect size is of the plain difference, which the panel's may not be.
    if pair.effect_size is not None and math.isclose(difference, pair.difference):
        parts.append(f"d = {number(sign * pair.effect_size)}")
    parts.append(p if low is not None else f"exact {p}")
    return ", ".join(parts)


def reading(analysis: Analysis, by_raters: Standings, by_panel: Standings, pair: Pair) -> str:
    """What the two tests together say of a pair, in a few words."""
    if by_raters.differ(pair.a, pair.b):
        return f"{by_raters.leader(pair)[0]} is better"
    if by_panel.differ(pair.a, pair.b):
        return f"These raters prefer {by_panel.leader(pair)[0]}"
    if (largest := by_raters.at_most(pair)) is not None:
        return f"No difference larger than {rounded_up(largest, analysis.scale)}"
    if (largest := by_panel.at_most(pair)) is not None:
        return f"For these raters, no difference larger than {rounded_up(largest, analysis.scale)}"
    return "Not settled"


def tally(standings: Standings) -> str:
    """How many pairs a test tells apart, and how many it shows to be close."""
    tested, found = len(standings.tested), len(standings.found)
    pairs = f"the {tested:,} pairs of systems" if tested > 1 else "the one pair of systems"
    if tested < len(standings.analysis.pairs):
        pairs += " that could be tested"
    if found:
        text = f"These ratings show a difference in {f'{found:,} of ' if tested > 1 else ''}{pairs}."
    else:
        some = "any of " if tested > 1 else ""
        text = f"These ratings do not show a difference in {some}{pairs}, which does not make them equal."
    bounds = [bound for pair in standings.tested if (bound := standings.at_most(pair)) is not None]
    if bounds:
        largest = rounded_up(max(bounds), standings.analysis.scale)
        text += f" In {count(len(bounds), 'pair')} there is no difference larger than {largest}."
    return text


def conclusion(analysis: Analysis) -> str:
    """What can and cannot be concluded: first for any raters, and then for these."""
    by_raters, by_panel = Standings(analysis, RATERS), Standings(analysis, PANEL)
    if not analysis.pairs:
        return "Only one system was rated, so there is nothing to compare it with."
    if not by_raters.tested and not by_panel.tested:
        return (
            f"No difference can be tested ({analysis.pairs[0].reason}). "
            "The figures describe these ratings and may not hold for other raters or items."
        )
    if not by_raters.tested:
        sentences = [f"What other raters would see cannot be tested ({analysis.pairs[0].reason})."]
    elif len(analysis.pairs) == 1:
        sentences = [_conclusion_for_two(by_raters)]
    else:
        sentences = [tally(by_raters), _leader_of_many(by_raters)]
    if only_panel := by_panel.found - by_raters.found:
        if len(analysis.pairs) == 1:
            pair = analysis.pairs[0]
            figures = _figures(by_panel, pair)
            sentences.append(f"These raters, on other items, would prefer {min(only_panel)[0]} ({figures}).")
        else:
            pairs = f"{len(by_panel.found):,} of the {len(analysis.pairs):,} pairs"
            sentences.append(f"These raters, on other items, would tell apart {pairs}.")
    if len(analysis.pairs) == 1 and not by_raters.found and (analysis.pairs[0].p_welch or 1) < LEVEL:
        sentences.append(
            "Welch's test finds a difference, but ignores that other raters may judge otherwise."
        )
    if 1 < analysis.n_raters < FEW_RATERS and not by_raters.found:
        sentences.append(f"With only {analysis.n_raters} raters, even a large difference can go unproven.")
    return " ".join(text for text in [*sentences, by_raters.caution] if text)


def _conclusion_for_two(standings: Standings) -> str:
    pair = standings.analysis.pairs[0]
    winner, loser = standings.leader(pair)
    figures = _figures(standings, pair)
    if pair.low is None and pair.difference:
        # Only an exact test has no interval.
        subject = "Every rating" if pair.low_panel is None and pair.effect_size is None else "Every rater"
        return f"{subject} puts {winner} ahead of {loser} by the same amount ({figures})."
    if pair.significant:
        return (
            f"{winner} is ahead of {loser} ({figures}). "
            "This should hold for other raters and items like these, but may not for different kinds."
        )
    text = f"These ratings do not show that {winner} and {loser} differ ({figures})"
    if (largest := standings.at_most(pair)) is not None:
        return f"{text}. There is no difference larger than {rounded_up(largest, standings.analysis.scale)}."
    return f"{text}, nor that they are equal."


def _leader_of_many(standings: Standings) -> str:
    for name in standings.order:
        if beaten := standings.behind(name):
            rivals = "every other system" if len(beaten) == len(standings.order) - 1 else _names(beaten)
            return f"{name} is ahead of {rivals}."
    return ""


def next_steps(analysis: Analysis) -> list[str]:
    """What a researcher could do about the pairs that are still open."""
    if not analysis.pairs:
        return []
    if analysis.n_raters == 1:
        return [ONE_RATER]
    best = next(iter(analysis.systems))
    open_pairs = [pair for pair in analysis.pairs if pair.a == best and not pair.significant]
    if not open_pairs:
        return [f"No more rating is needed to tell {best} from the rest."]
    within_reach = [advice for advice in analysis.advice if advice.screens]
    # The dearest one is kept, because it is usually the runner-up.
    shown = dict.fromkeys([*within_reach[: MAX_ADVICE - 1], *within_reach[-1:]])
    steps = [_step(advice) for advice in shown]
    if too_close := [advice.b for advice in analysis.advice if not advice.screens]:
        limits = f"{max(NEW_RATERS)} more raters and {max(ADDED_ITEMS):,} more items"
        steps.append(f"{best} is too close to {_names(too_close)} to settle with {limits}.")
    advised = {advice.b for advice in analysis.advice}
    rest = [pair for pair in open_pairs if pair.b not in advised]
    if unanimous := [pair.b for pair in rest if pair.exact and pair.difference]:
        enough = math.floor(math.log2(2 * len(analysis.pairs) / LEVEL)) + 1
        steps.append(
            f"The raters are unanimous on {best} against {_names(unanimous)}. To rule out a shared taste, "
            f"an exact test needs {enough} raters who agree, on {enough} items or more."
        )
    if other := [pair.b for pair in rest if not pair.exact]:
        steps.append(f"To compare {best} with {_names(other)}, have several raters score both on many items.")
    return steps


def _step(advice: Advice) -> str:
    raters = f"{advice.raters} more rater{'' if advice.raters == 1 else 's'}"
    if not advice.new_items:
        work = f"{raters} on {count(advice.items_each, 'item')}{'' if advice.raters == 1 else ' each'}"
    elif advice.raters:
        work = f"{count(advice.new_items, 'more item')}, shared among the present raters and {raters},"
    else:
        work = count(advice.new_items, "more item")
    screens = count(advice.screens or 0, "screen")
    return f"{work} would probably settle {advice.a} against {advice.b} ({screens})."


def work_advised(analysis: Analysis) -> dict[str, Advice]:
    """For each of `next_steps` that names an amount of further rating, that amount."""
    if analysis.n_raters == 1 and analysis.pairs:
        pair = analysis.pairs[0]
        return {ONE_RATER: Advice(pair.a, pair.b, 2, analysis.n_items, 0, 2 * analysis.n_items)}
    return {_step(advice): advice for advice in analysis.advice if advice.screens}
