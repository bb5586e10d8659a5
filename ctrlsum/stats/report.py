"""The tables that give the answer: the ranking, every pair under both tests, and the one for a paper."""

from collections.abc import Mapping, Sequence

from ctrlsum.stats.cells import FigureCell
from ctrlsum.stats.conclusions import reading
from ctrlsum.stats.results import Analysis, Pair
from ctrlsum.stats.scales import Scale
from ctrlsum.stats.standings import PANEL, RATERS, Place, Standings
from ctrlsum.stats.tables import Table, tables, with_notes
from ctrlsum.stats.wording import UNDEFINED, in_sentence, interval, listed, number, p_value

# Past this many groups, letters get digits and need commas between them.
SINGLE_LETTERS = 26


def figure_heading(standings: Standings) -> str:
    measurement = standings.analysis.measurement
    if standings.test.on_means or not measurement.has_medians:
        return measurement.heading
    return measurement.second_figure.column if measurement.second_figure else "Median-then-mean"


def letters(standings: Standings, place: Place) -> str:
    return ("," if len(standings.groups) > SINGLE_LETTERS else "").join(place.letters)


def ranking_table(standings: Standings) -> Table:
    scale, with_intervals = standings.analysis.scale, standings.test.on_means
    header = ["System", figure_heading(standings)]
    caption = "Systems, best first."
    if standings.tested:
        header += ["Group", "Rank"]
        caption += (
            f" Those with no letter in common differ ({standings.test.level}). "
            "Rank gives the places that are still open to a system."
        )
    elif standings.analysis.pairs:
        caption += f" No test {standings.test.described} is possible."
    if with_intervals:
        header.append("95% interval")
    rows = []
    for place in standings.places:
        row = [place.system, number(place.figure, scale)]
        if standings.tested:
            ranks = sorted({place.best_rank, place.worst_rank})
            row += [letters(standings, place), " to ".join(map(str, ranks))]
        if with_intervals:
            row.append(interval(place.low, place.high, scale))
        rows.append(tuple(row))
    return Table(f"{caption} {standings.caution}".strip(), tuple(header), tuple(rows), "ranking")


def _note(pair: Pair, scale: Scale) -> str:
    notes = ["exact test" if pair.exact else pair.reason, pair.note]
    if pair.difference_panel is not None and number(pair.difference_panel) != number(pair.difference):
        notes.append(f"within each rater, the difference is {number(pair.difference_panel, scale)}")
    return "; ".join(note for note in notes if note)


def differences_table(analysis: Analysis) -> Table:
    by_raters, by_panel, scale = Standings(analysis, RATERS), Standings(analysis, PANEL), analysis.scale
    caption = (
        f"Differences in {analysis.measurement.noun}, A minus B, with Cohen's d. The p-values are corrected "
        "for the number of pairs, and the 95% intervals are not."
    )
    if any(pair.weighted for pair in analysis.pairs):
        caption += " The busiest raters are weighted down, so a difference is not exactly that of the means."
    header = ["A", "B", "Difference", "d"]
    header += [
        "Any raters: interval",
        "Any raters: p",
        "These raters: interval",
        "These raters: p",
        "Reading",
    ]
    rows = [
        (
            pair.a,
            pair.b,
            number(pair.difference, scale),
            number(pair.effect_size),
            interval(pair.low, pair.high, scale),
            p_value(pair.p_adjusted),
            interval(pair.low_panel, pair.high_panel, scale),
            p_value(pair.p_panel),
            reading(analysis, by_raters, by_panel, pair),
            _note(pair, scale),
        )
        for pair in analysis.pairs
    ]
    return with_notes(caption, header, rows)


def alphas_table(analysis: Analysis) -> Table:
    """The "agreement" table with alpha at every level of measurement, and with intervals."""
    rows = []
    for level in ("ordinal", "interval", "nominal"):
        figures = (UNDEFINED, UNDEFINED)
        if alpha := analysis.alphas.get(level):
            figures = (number(alpha.value), interval(alpha.low, alpha.high))
        rows.append((f"Krippendorff's alpha ({level})", *figures, analysis.reasons.get("alpha_ordinal")))
    rows.append(("Fleiss' kappa", number(analysis.fleiss_kappa), "", analysis.reasons.get("fleiss_kappa")))
    caption = f"{tables(analysis)['agreement'].caption} Intervals are for these raters on other items."
    return with_notes(caption, ("Measure", "Value", "95% interval"), rows)


def diagnostics(analysis: Analysis) -> dict[str, Table]:
    """The tables that stand behind the answer, by name, in the order in which they are shown."""
    found = tables(analysis) | {"alphas": alphas_table(analysis)}
    order = ("alphas", "raters", "position", "systems", "pairs")
    return {name: found[name] for name in order if name in found and found[name].rows}


def main_table(results: Mapping[str, Standings], baseline: str = "", systems: Sequence[str] = ()) -> Table:
    """A row for each system and a column for each result, all under one test.

    A star marks a difference from the `baseline`. Without one, letters show the groups. `systems` gives the
    order of the rows, which is otherwise by mean place.
    """
    columns = list(results.values())
    systems = systems or _by_mean_place(columns)
    if baseline and baseline not in systems:
        raise ValueError(f"No system is named {baseline!r}. The systems are {listed(systems)}.")
    cells = [_cells(standings, baseline) for standings in columns]
    rows = tuple((name, *(column.get(name, "") for column in cells)) for name in systems)
    caption = " ".join([_main_caption(columns, baseline), *_cautions(results, baseline)])
    return Table(caption, ("System", *results), rows, "human evaluation")


def _cautions(results: Mapping[str, Standings], baseline: str) -> list[str]:
    """A column without marks would otherwise read as one without differences."""
    cautions = list(dict.fromkeys(standings.caution for standings in results.values() if standings.caution))
    untested = [
        name
        for name, standings in results.items()
        if not standings.tested or (baseline and baseline not in standings.analysis.systems)
    ]
    if untested and any(standings.tested for standings in results.values()):
        cautions.append(f"No such test was possible for {listed([in_sentence(name) for name in untested])}.")
    return cautions


def _by_mean_place(columns: Sequence[Standings]) -> list[str]:
    places: dict[str, list[int]] = {}
    for standings in columns:
        for place, name in enumerate(standings.order):
            places.setdefault(name, []).append(place)
    return sorted(places, key=lambda name: sum(places[name]) / len(places[name]))


def _cells(standings: Standings, baseline: str) -> dict[str, FigureCell]:
    scale = standings.analysis.scale
    best = number(standings.places[0].figure, scale)
    cells = {}
    for place in standings.places:
        ends = ""
        if place.low is not None:
            ends = f"[{number(place.low, scale)}, {number(place.high, scale)}]".replace("%", "")
        marks = ""
        if baseline and standings.differ(place.system, baseline):
            marks = "*"
        elif not baseline and standings.tested:
            marks = letters(standings, place)
        figure = number(place.figure, scale)
        # Figures that are printed alike are all in bold, since a reader cannot see which is the best.
        bold = figure == best and len(standings.order) > 1 and not standings.analysis.caveat
        cells[place.system] = FigureCell(figure, ends, marks, bold=bold)
    return cells


def _main_caption(columns: Sequence[Standings], baseline: str) -> str:
    test = columns[0].test
    headings = listed(list(dict.fromkeys(figure_heading(standings).lower() for standings in columns)))
    caption = headings.capitalize()
    if any(place.low is not None for standings in columns for place in standings.places):
        caption += " with 95% interval"
    notes = dict.fromkeys(standings.analysis.measurement.direction_note for standings in columns)
    if any(notes):
        caption += f" ({'; '.join(filter(None, notes))})"
    if all(len(standings.order) == 1 for standings in columns):
        return f"{caption}."
    caption += "; best in bold."
    if not any(standings.tested for standings in columns):
        return f"{caption} No test {test.described} is possible."
    if baseline:
        return f"{caption} * differs from {baseline} ({test.level})."
    return f"{caption} Systems with no letter in common differ ({test.level})."
