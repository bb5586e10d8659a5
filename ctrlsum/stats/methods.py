"""The sentences on analysis in a paper's methods paragraph."""

from collections.abc import Mapping

from ctrlsum.stats.inference import HALF_LOAD
from ctrlsum.stats.results import Analysis, Pair
from ctrlsum.stats.standings import PANEL, RATERS, WELCH, SignificanceTest, Standings
from ctrlsum.stats.wording import in_sentence, listed, number


def method(analyses: Mapping[str, Analysis], test: SignificanceTest = RATERS) -> str:
    """For one or more results by name, as they are reported under this test."""
    measurements = dict.fromkeys(analysis.measurement for analysis in analyses.values())
    reported = [each.reported if test.on_means else each.reported_by_medians for each in measurements]
    sentences = [f"We report {listed(reported)}."] if reported else []
    pairs = [pair for analysis in analyses.values() for pair in analysis.pairs if test.p(pair) is not None]
    if pairs:
        several = any(len(analysis.pairs) > 1 for analysis in analyses.values())
        within = ", separately for each result" if len(analyses) > 1 else ""
        # An exact test has no interval, and uses none of what the description says.
        estimated = test.pair is None or any(test.pair(pair)[1] is not None for pair in pairs)
        if estimated and test is PANEL and all(pair.between_raters for pair in pairs):
            sentences.append("Most raters saw only one system, so they cannot be treated as a fixed panel.")
            sentences += [*_for_any_raters(False, within), *_for_these_raters(several, within)[1:]]
        elif estimated:
            sentences += DESCRIPTIONS[test.name](several, within)
            if test is PANEL and any(pair.between_raters for pair in pairs):
                sentences.append("Where raters mostly saw one system of a pair, they too count as a sample.")
        if estimated and test is RATERS and any(measurement.bounded for measurement in measurements):
            sentences.append("Differences in votes and ranks were tested on the logit scale.")
        if test.on_means:
            sentences += _adjustments(pairs)
    cautions = dict.fromkeys(Standings(analysis, test).caution for analysis in analyses.values())
    sentences += [caution for caution in cautions if caution]
    return " ".join([*sentences, *about_agreement(analyses)])


def _for_any_raters(several: bool, within: str) -> list[str]:
    sentences = [
        "The 95% intervals and two-sided tests treat both raters and items as random samples, each of which "
        "may favour a system (method-of-moments variance components, with Banerjee's critical values)."
    ]
    if several:
        sentences.append(
            "We shrank each pair's variance between raters toward that of all pairs, corrected the p-values "
            f"over all pairs by Shaffer's method{within}, and also required each pair to reach p < 0.025 "
            "without shrinkage."
        )
    return sentences


def _for_these_raters(several: bool, within: str) -> list[str]:
    sentences = [
        "The 95% intervals and two-sided t-tests treat the items as a random sample and the raters as fixed, "
        "so they speak for these raters only."
    ]
    if several:
        sentences.append(f"We corrected the p-values over all pairs by Holm's method{within}.")
    return sentences


def _by_welch(several: bool, within: str) -> list[str]:
    uncorrected = ", with no correction for the number of pairs" if several else ""
    return [f"We compared systems by Welch's t-test on item medians, which ignores raters{uncorrected}."]


DESCRIPTIONS = {RATERS.name: _for_any_raters, PANEL.name: _for_these_raters, WELCH.name: _by_welch}


def _adjustments(pairs: list[Pair]) -> list[str]:
    sentences = []
    if any(pair.exact for pair in pairs):
        sentences.append(
            "Differences that did not vary between raters or items were given an exact sign test."
        )
    if any(pair.weighted for pair in pairs):
        sentences.append(
            f"In differences between systems, a rater of n items has weight n / (n + {HALF_LOAD}), "
            "so that the busiest raters do not dominate."
        )
    return sentences


def about_agreement(analyses: Mapping[str, Analysis]) -> list[str]:
    figures, undefined = [], []
    for name, analysis in analyses.items():
        of = f" for {in_sentence(name)}" if name else ""
        if analysis.alpha_ordinal is None:
            undefined.append(f"Agreement{of} is undefined ({analysis.reasons['alpha_ordinal']}).")
        else:
            figures.append(f"{number(analysis.alpha_ordinal)}{of}")
    if not figures:
        return undefined
    return [f"Agreement between raters (Krippendorff's ordinal alpha) was {listed(figures)}.", *undefined]
