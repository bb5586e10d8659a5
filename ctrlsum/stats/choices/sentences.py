"""What an analysis of choices shows, and how it was made, in sentences."""

from collections.abc import Mapping

import scipy

from ctrlsum.stats import conclusions
from ctrlsum.stats.choices.results import STRENGTH, ChoiceAnalysis
from ctrlsum.stats.methods import about_agreement
from ctrlsum.stats.standings import PANEL, RATERS, SignificanceTest, Standings
from ctrlsum.stats.wording import FEW_RATERS, count, in_sentence, interval, number, p_equals


def sentence(standings: Standings, criterion: str = "", baseline: str = "") -> str:
    """One sentence for a paper."""
    analysis = standings.analysis
    assert isinstance(analysis, ChoiceAnalysis)
    on = f" on {in_sentence(criterion)}" if criterion else ""
    if standings.test.pair is None:
        return f"Welch's test is for scores, so it says nothing about the choices{on}. Pick another test."
    if analysis.caveat:
        return f"No system can be called the best{on}. {analysis.caveat}"
    if len(analysis.systems) > 2:
        return conclusions.sentence(standings, criterion, baseline)
    return _about_two(analysis, standings, on)


def _about_two(analysis: ChoiceAnalysis, standings: Standings, on: str) -> str:
    pair, test = analysis.pairs[0], standings.test
    assert test.pair is not None
    record = f"{count(pair.wins_a, 'win')} to {pair.wins_b:,}, with {count(pair.ties, 'tie')}"
    if test.p(pair) is None:
        return (
            f"{pair.a} met {pair.b}{on} ({record}), but no test {test.described} is possible ({pair.reason})."
        )
    difference, low, high = test.pair(pair)
    figures = f"{record}; exact {p_equals(test.p(pair))}"
    if low is not None:
        gap = f"difference in strength {number(difference)}, 95% interval {interval(low, high)}"
        figures = f"{record}; {gap}, {p_equals(test.p(pair))}"
    figures += f", {test.described}"
    if standings.found:
        return f"{pair.a} was significantly preferred to {pair.b}{on} ({figures})."
    if (largest := standings.at_most(pair)) is None:
        # A lead of this size that is not proven is still open, and no draw.
        if abs(difference) > analysis.sd / 2:
            return f"{pair.a} led {pair.b}{on}, but not significantly ({figures})."
        return (
            f"{pair.a} and {pair.b} were a draw{on}: neither was significantly preferred ({figures}). "
            "That does not show that they are equal."
        )
    share = scipy.special.expit(largest)
    return (
        f"{pair.a} and {pair.b} were a draw{on} ({figures}). "
        f"Neither would win more than {int(100 * share) + 1}% of the choices, with a tie as half a win."
    )


def conclusion(analysis: ChoiceAnalysis) -> str:
    """What can and cannot be concluded: first for any raters, and then for these."""
    by_raters, by_panel = Standings(analysis, RATERS), Standings(analysis, PANEL)
    sentences = [sentence(by_raters)]
    if len(by_raters.tested) > 1:
        sentences.append(conclusions.tally(by_raters))
    if only_panel := by_panel.found - by_raters.found:
        if len(analysis.pairs) == 1:
            sentences.append(sentence(by_panel))
        else:
            more = count(len(only_panel), "more pair")
            sentences.append(f"These raters, on other items, would tell apart {more}.")
    if 1 < analysis.n_raters < FEW_RATERS and not by_raters.found:
        sentences.append(f"With only {analysis.n_raters} raters, even a large difference can go unproven.")
    return " ".join(sentences)


def next_steps(analysis: ChoiceAnalysis) -> list[str]:
    if analysis.caveat:
        return ["Have raters compare a system of each set with one of another, until all are linked."]
    return conclusions.next_steps(analysis)


def method(analyses: Mapping[str, ChoiceAnalysis], test: SignificanceTest = RATERS) -> str:
    """The sentences on analysis in a paper's methods paragraph, for one or more results by name."""
    results = analyses.values()
    sentences = [
        f"We report {STRENGTH.reported}, fitted by maximum likelihood with a tie as half a win for each "
        "side, and centred on zero."
    ]
    if any(analysis.separated for analysis in results):
        sentences.append(
            "Where systems never lost or never won against the rest, we added about one tie to keep their "
            "strengths finite."
        )
    if any(pair.exact and test.p(pair) is not None for analysis in results for pair in analysis.pairs):
        sentences.append("Those one-sided results were given sign tests.")
    if any(test.p(pair) is not None for analysis in results for pair in analysis.pairs):
        if test is RATERS:
            correction = "Shaffer's method"
            if any(pair.p is None for analysis in results for pair in analysis.pairs):
                correction += " (Holm's where a pair had no test)"
            sentences.append(
                "The 95% intervals and two-sided tests of strengths treat both raters and items as random "
                "samples (errors clustered by both, corrected for few clusters, with Banerjee's critical "
                "values)."
            )
        else:
            correction = "Holm's method"
            sentences.append(
                "The 95% intervals and two-sided t-tests of strengths have errors clustered by item, and "
                "speak for these raters only."
            )
        if any(len(analysis.pairs) > 1 for analysis in results):
            within = ", separately for each result" if len(analyses) > 1 else ""
            sentences.append(f"We corrected the p-values over all pairs by {correction}{within}.")
    sentences += dict.fromkeys(analysis.caveat for analysis in results if analysis.caveat)
    return " ".join([*sentences, *about_agreement(analyses)])
