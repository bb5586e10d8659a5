"""An analysis in words, and the way its figures are written."""

from collections.abc import Mapping

from ctrlsum.stats.inference import HALF_LOAD
from ctrlsum.stats.results import LEVEL, Analysis, Pair
from ctrlsum.stats.scales import MEASUREMENTS, Scale, measurement_of

UNDEFINED = "undefined"
FEW_RATERS = 6

MEASURE = {scale: measurement.heading for scale, measurement in MEASUREMENTS.items()}


def is_share(scale: Scale) -> bool:
    return measurement_of(scale).is_share


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def number(value: float | None, scale: Scale = "ordinal") -> str:
    if value is None:
        return UNDEFINED
    return f"{value:z.1%}" if is_share(scale) else f"{value:z.2f}"


def interval(low: float | None, high: float | None, scale: Scale = "ordinal") -> str:
    return UNDEFINED if low is None else f"{number(low, scale)} to {number(high, scale)}"


def p_value(p: float | None) -> str:
    if p is None:
        return UNDEFINED
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _names(names: list[str]) -> str:
    if len(names) > 4:
        return f"{len(names)} other systems"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def conclusion(analysis: Analysis) -> str:
    """What can and cannot be concluded."""
    tested = [pair for pair in analysis.pairs if pair.p is not None]
    if not analysis.pairs:
        return "Only one system was rated, so there is nothing to compare it with."
    if len(analysis.pairs) == 1 and (pair := analysis.pairs[0]).reason == "no variation" and pair.difference:
        return (
            f"Every rating puts {' ahead of '.join(_ahead(analysis, pair))} by the same amount. "
            "With no variation there is no error to estimate, so there is no interval or test."
        )
    if not tested:
        return (
            f"No difference can be tested ({analysis.pairs[0].reason}). "
            "The figures describe these ratings and may not hold for other raters or items."
        )
    text = _two(analysis, tested[0]) if len(analysis.pairs) == 1 else _many(analysis, tested)
    welch = sum(not pair.significant and pair.p_welch is not None and pair.p_welch < LEVEL for pair in tested)
    if welch and len(analysis.pairs) == 1:
        text += " Welch's test finds a difference, but ignores that other raters may judge otherwise."
    elif welch:
        text += f" Welch's test separates {welch:,} of those pairs, but ignores raters and is uncorrected."
    if analysis.n_raters < FEW_RATERS and not any(pair.significant for pair in tested):
        text += f" With only {analysis.n_raters} raters, even a large difference can go unproven."
    return text


def _two(analysis: Analysis, pair: Pair) -> str:
    p = p_value(pair.p_adjusted)
    figures = (
        f"difference {number(pair.difference, analysis.scale)}, "
        f"95% interval {interval(pair.low, pair.high, analysis.scale)}, p {p if '<' in p else '= ' + p}"
        + (f"; {pair.note}" if pair.note else "")
    )
    if pair.significant:
        winner, loser = _ahead(analysis, pair)
        return (
            f"{winner} is ahead of {loser} ({figures}). "
            "This should hold for other raters and items like these, but may not for different kinds."
        )
    return (
        f"These ratings do not show that {pair.a} and {pair.b} differ ({figures}), nor that they are equal."
    )


def _ahead(analysis: Analysis, pair: Pair) -> tuple[str, str]:
    """The better system first. On the items in common that may be b, whose overall mean is worse."""
    if pair.difference * analysis.measurement.direction >= 0:
        return pair.a, pair.b
    return pair.b, pair.a


def _many(analysis: Analysis, tested: list[Pair]) -> str:
    found = [_ahead(analysis, pair) for pair in tested if pair.significant]
    pairs = f"{count(len(tested), 'pair')} of systems"
    if len(tested) < len(analysis.pairs):
        pairs += " that could be tested"
    if not found:
        return f"These ratings establish no difference in the {pairs}, which does not make the systems equal."
    best = found[0][0]
    beaten = [loser for winner, loser in found if winner == best]
    rivals = "every other system" if len(beaten) == len(analysis.systems) - 1 else _names(beaten)
    text = f"These ratings show a difference in {len(found):,} of the {pairs}; {best} is ahead of {rivals}."
    if left := len(tested) - len(found):
        text += f" For {count(left, 'pair')} they show neither a difference nor equality."
    return text


def method(analyses: Mapping[str, Analysis]) -> str:
    """The sentences on analysis for a paper's methods paragraph, for one or more criteria by name."""
    measurements = dict.fromkeys(analysis.measurement for analysis in analyses.values())
    sentences = [f"We report {measurement.reported}." for measurement in measurements]
    pairs = [pair for analysis in analyses.values() for pair in analysis.pairs]
    if any(pair.p is not None for pair in pairs):
        sentences.append(
            "Intervals (95%) and two-sided tests treat both raters and items as random samples, and allow "
            "each to favour a system; variance components were estimated by the method of moments, with "
            "Banerjee's critical values."
        )
        if any(measurement.bounded for measurement in measurements):
            sentences.append("Differences in votes and ranks were tested on the logit scale.")
        if len(pairs) > len(analyses):
            within = ", separately for each result" if len(analyses) > 1 else ""
            sentences.append(f"We corrected p-values over the pairs of systems by Holm's method{within}.")
    if any(pair.weighted for pair in pairs):
        sentences.append(
            f"In differences between systems, a rater of n items has weight n / (n + {HALF_LOAD}), "
            "so that the busiest raters do not dominate."
        )
    if any(pair.p_welch is not None for pair in pairs):
        sentences.append("For comparison with earlier work we also give Welch's t-test on item medians.")
    return " ".join(sentences + [_agreement(name, analysis) for name, analysis in analyses.items()])


def _agreement(name: str, analysis: Analysis) -> str:
    of = f" for {name}" if name else ""
    if analysis.alpha_ordinal is None:
        return f"Agreement{of} is undefined ({analysis.reasons['alpha_ordinal']})."
    return (
        f"Over {count(analysis.n_ratings, 'rating')}{of}, Krippendorff's ordinal alpha was "
        f"{number(analysis.alpha_ordinal)} and Fleiss' kappa {number(analysis.fleiss_kappa)}."
    )
