"""The tables of an analysis of choices."""

from collections.abc import Mapping, Sequence

from ctrlsum.stats import report
from ctrlsum.stats.choices.data import Choice
from ctrlsum.stats.choices.results import STRENGTH, ChoiceAnalysis, Matchup
from ctrlsum.stats.conclusions import reading
from ctrlsum.stats.standings import PANEL, RATERS, Standings
from ctrlsum.stats.tables import Table, with_notes
from ctrlsum.stats.wording import UNDEFINED, interval, number, p_value

BOTH_TESTS = ("Any raters: interval", "Any raters: p", "These raters: interval", "These raters: p")


def tables(analysis: ChoiceAnalysis) -> dict[str, Table]:
    """By name, in the order in which they are shown."""
    return {
        "record": _record(analysis),
        "differences": _differences(analysis),
        "bias": _bias(analysis),
        "alphas": report.alphas_table(analysis),
        "raters": _raters(analysis),
    }


def _percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:.1%}"


def _record(analysis: ChoiceAnalysis) -> Table:
    caption = (
        f"Wins, ties and losses. {STRENGTH.caption} Unlike the win rate, it allows for the opponents that a "
        f"system met. {analysis.caveat}"
    )
    rows = [
        (
            name,
            *map(str, (system.wins, system.ties, system.losses)),
            _percent(system.win_rate),
            number(system.strength),
            system.reason,
        )
        for name, system in analysis.systems.items()
    ]
    return with_notes(caption.strip(), ("System", "Wins", "Ties", "Losses", "Win rate", "Strength"), rows)


def _differences(analysis: ChoiceAnalysis) -> Table:
    by_raters, by_panel = Standings(analysis, RATERS), Standings(analysis, PANEL)
    caption = (
        "Each pair's own meetings, and its difference in strength, A minus B, from all the choices. "
        "The p-values are corrected for the number of pairs, and the 95% intervals are not."
    )
    rows = [
        (
            pair.a,
            pair.b,
            *map(str, (pair.wins_a, pair.ties, pair.wins_b)),
            number(pair.difference if pair.linked else None),
            interval(pair.low, pair.high),
            p_value(pair.p_adjusted),
            interval(pair.low_panel, pair.high_panel),
            p_value(pair.p_panel),
            reading(analysis, by_raters, by_panel, pair),
            _note(pair),
        )
        for pair in analysis.pairs
    ]
    header = ("A", "B", "A wins", "Ties", "B wins", "Difference", *BOTH_TESTS, "Reading")
    return with_notes(caption, header, rows)


def _note(pair: Matchup) -> str:
    notes = [pair.reason] if pair.reason else []
    if pair.exact:
        notes.append("some choices went all one way, so the gap has no interval")
    if pair.linked and not pair.wins_a + pair.wins_b + pair.ties:
        notes.append("they never met, and are compared through other systems")
    return "; ".join(notes)


def _bias(analysis: ChoiceAnalysis) -> Table:
    caption = (
        "Bias toward the summary shown first, and toward the longer one. Won is its share of the choices, "
        "with a tie as half a win. The effect is its gain in log-odds between equally strong systems. "
        "A longer summary may also be a better one."
    )
    rows = [
        (
            f"{name.capitalize()} summary",
            str(bias.n),
            _percent(bias.share),
            number(bias.effect),
            interval(bias.low, bias.high),
            p_value(bias.p),
            interval(bias.low_panel, bias.high_panel),
            p_value(bias.p_panel),
            bias.reason,
        )
        for name, bias in analysis.biases.items()
    ]
    return with_notes(caption, ("Toward", "Choices", "Won", "Effect", *BOTH_TESTS), rows)


def _raters(analysis: ChoiceAnalysis) -> Table:
    caption = (
        "Each rater's share of ties, the share that went to the summary shown first, and how often another "
        "rater of the same two summaries gave the same answer."
    )
    rows = tuple(
        (name, str(rater.n), *map(_percent, (rater.tie_share, rater.first_share, rater.agreement)))
        for name, rater in analysis.choosers.items()
    )
    return Table(caption, ("Rater", "Choices", "Ties", "First won", "Same answer"), rows)


def metrics_table(choices: Sequence[Choice], metrics: Mapping[str, Mapping[tuple[str, str], float]]) -> Table:
    """`metrics` has each metric's value for each item and system."""
    rows = []
    for name, values in metrics.items():
        higher_won = []
        for choice in choices:
            first, second = values.get((choice.item, choice.a)), values.get((choice.item, choice.b))
            if choice.winner is not None and first is not None and second is not None and first != second:
                higher_won.append((first > second) == (choice.winner == choice.a))
        share = sum(higher_won) / len(higher_won) if higher_won else None
        rows.append((name, str(len(higher_won)), _percent(share)))
    caption = (
        "How often the summary with the higher value of an automatic metric was chosen, where neither the "
        "rater nor the metric gave a tie. Chance is 50%."
    )
    return Table(caption, ("Metric", "Choices", "Higher value won"), tuple(rows))
