"""Results as figures for a page or a paper. The same input gives the same bytes."""

import io
import textwrap
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from ctrlsum.stats import fonts
from ctrlsum.stats.report import figure_heading
from ctrlsum.stats.results import Analysis
from ctrlsum.stats.standings import Standings, letter

Format = Literal["svg", "pdf"]

WIDTH = 5.5
MAX_PAIRS, MAX_LEVELS = 66, 11
INK, MUTED, GRID, ACCENT, OCHRE = "#22282a", "#6b7477", "#d9dddc", "#1f6f6b", "#b3691b"
LINES = (ACCENT, OCHRE, "#3d5ba9", "#a4487f", INK, "#56a8d6")
DIVERGING = LinearSegmentedColormap.from_list("scores", ["#9a5412", "#dcb277", "#e6e5df", "#7fb8b2", ACCENT])
STYLE: Any = {
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "ytick.left": False,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.markersize": 5,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "ctrlsum",
}
# matplotlib's settings and font cache belong to the whole process.
_LOCK = threading.Lock()


@contextmanager
def drawing(out: io.BytesIO, format: Format, height: float) -> Iterator[Axes]:
    """Axes to draw on, saved to `out` at the end of the block."""
    if format not in ("svg", "pdf"):
        raise ValueError(f"Unknown format {format!r}. Choose svg or pdf.")
    with _LOCK, matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        yield figure.add_subplot()
        _supply_fonts(figure, format)
        date = "Date" if format == "svg" else "CreationDate"
        figure.savefig(out, format=format, transparent=True, metadata={date: None, "Creator": None})


def _supply_fonts(figure: Figure, format: Format) -> None:
    """Make sure that a script which matplotlib's own font lacks, such as Chinese, is not drawn as boxes."""
    texts = figure.findobj(Text)
    families, missing = fonts.families_for("".join(text.get_text() for text in texts))
    for text in texts:
        text.set_fontfamily(families)
    if format == "svg" and (missing or len(families) > 1):
        # Outlines look the same everywhere, but text lets the browser choose the reader's own font.
        matplotlib.rcParams["svg.fonttype"] = "none"
    elif missing:
        fonts.spell_out(figure, missing)


def wrap(name: str, width: int = 24) -> str:
    printable = "".join(character if character.isprintable() else " " for character in name)
    if len(printable) > 2.5 * width:  # keep the end, which often tells two runs apart
        printable = f"{printable[: width * 3 // 2]}…{printable[-width:]}"
    return textwrap.fill(printable, width)


def _percent(share: float, tick: float) -> str:
    return f"{round(100 * share, 6):zg}%".replace("-", "−")


def height_for(labels: Sequence[str]) -> float:
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    return 0.95 + max(len(labels), 2) * (0.13 + 0.13 * lines)


def label_rows(axes: Axes, labels: Sequence[str], title: str, share: bool) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    axes.set_xlabel(title)
    axes.grid(axis="x")
    if share:
        axes.xaxis.set_major_formatter(_percent)


def _legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str], columns: int, **options: Any) -> None:
    axes.figure.legend(handles, labels, loc="outside upper right", ncols=columns, borderpad=0, **options)


def interval_plot(analysis: Analysis, format: Format, points: Collection[float] = ()) -> bytes:
    """Each system's mean and 95% interval, beside its median-then-mean or its majority share.

    The axis spans the scale's `points`, if they are given, so that plots compare side by side.
    """
    measurement, systems = analysis.measurement, list(analysis.systems.values())
    labels, rows = [wrap(name) for name in analysis.systems], range(len(systems))
    with drawing(out := io.BytesIO(), format, height_for(labels)) as axes:
        for row, system in enumerate(systems):
            if system.low is not None and system.high is not None:
                axes.plot([system.low, system.high], [row, row], color=ACCENT, solid_capstyle="butt")
        handles = axes.plot([system.mean for system in systems], rows, "o", color=ACCENT, zorder=3)
        names = [measurement.heading]
        if any(system.low is not None for system in systems):
            names[0] += ", with 95% interval"
        if measurement.second_figure:
            values = np.array([s.mean_of_medians if s.majority is None else s.majority for s in systems])
            handles += axes.plot(values, rows, "|", color=OCHRE, markersize=11, markeredgewidth=1.5)
            names.append(measurement.second_figure.legend)
        label_rows(axes, labels, measurement.axis_label, measurement.is_share)
        _span_scale(axes, measurement.is_share, points)
        _legend(axes, handles, names, 2)
    return out.getvalue()


def ranking_plot(standings: Standings, format: Format, points: Collection[float] = ()) -> bytes:
    """Each system's figure and interval, best first, beside the groups that the test cannot tell apart."""
    places, measurement = standings.places, standings.analysis.measurement
    labels, rows = [wrap(place.system) for place in places], range(len(places))
    with drawing(out := io.BytesIO(), format, height_for(labels) - 0.15) as axes:
        if standings.tested:
            figure = axes.figure
            axes.remove()
            widths = [1, min(1.0, 0.08 + 0.055 * len(standings.groups))]
            axes, side = figure.subplots(1, 2, width_ratios=widths)
            _draw_groups(side, standings)
        for row, place in enumerate(places):
            if place.low is not None and place.high is not None:
                axes.plot([place.low, place.high], [row, row], color=ACCENT, solid_capstyle="butt")
        axes.plot([place.figure for place in places], rows, "o", color=ACCENT, zorder=3)
        title = figure_heading(standings)
        if any(place.low is not None for place in places):
            title += ", with 95% interval"
        if measurement.lower_is_better:
            title += " (lower is better)"
        label_rows(axes, labels, title, measurement.is_share)
        _span_scale(axes, measurement.is_share, points)
    return out.getvalue()


def _draw_groups(side: Axes, standings: Standings) -> None:
    """A column for each group, with a dot for each of its systems."""
    groups = standings.groups
    for column, group in enumerate(groups):
        rows = [standings.order.index(name) for name in group]
        side.plot([column, column], [rows[0], rows[-1]], color=GRID, linewidth=4, solid_capstyle="round")
        side.plot([column] * len(rows), rows, "o", color=OCHRE, markersize=3.8)
    side.set(
        xlim=(-0.6, len(groups) - 0.4), ylim=(len(standings.order) - 0.4, -0.6), yticks=[], xlabel="Group"
    )
    side.set_xticks(range(len(groups)), [letter(index) for index in range(len(groups))])
    side.tick_params(color="none", labelsize=8.5 if len(groups) < 20 else 4)
    side.spines["bottom"].set_visible(False)


def _span_scale(axes: Axes, share: bool, points: Collection[float]) -> None:
    if share:
        axes.set_xlim(-0.02, 1.02)
    elif points and (room := (max(points) - min(points)) / 50):
        axes.set_xlim(min(points) - room, max(points) + room)


def difference_plot(analysis: Analysis, format: Format) -> bytes:
    """Each pair's difference and 95% interval. Past 12 systems, only the pairs with the best one."""
    best = next(iter(analysis.systems))
    pairs = [pair for pair in analysis.pairs if len(analysis.pairs) <= MAX_PAIRS or pair.a == best]
    labels = [f"{wrap(pair.a, 30)} − {wrap(pair.b, 30)}" for pair in pairs]
    labels = [label if len(label) < 32 else label.replace(" − ", "\n− ", 1) for label in labels]
    with drawing(out := io.BytesIO(), format, height_for(labels)) as axes:
        axes.axvline(0, color=INK, linewidth=0.7)
        handles = {}
        for row, pair in enumerate(pairs):
            if pair.significant:
                name, marker, colour = "Differ, after correction", "o", ACCENT
            elif pair.p_adjusted is None:
                name, marker, colour = "Cannot be tested", "x", MUTED
            else:
                name, marker, colour = "Not shown to differ", "D", MUTED
            if pair.low is not None and pair.high is not None:
                axes.plot([pair.low, pair.high], [row, row], color=colour, solid_capstyle="butt")
            size = 5 if pair.significant else 4
            (handles[name],) = axes.plot(pair.difference, row, marker, color=colour, markersize=size)
        title = "Difference, with 95% interval" if pairs else "One system: nothing to compare"
        label_rows(axes, labels, title, analysis.measurement.is_share)
        if not pairs:
            axes.set_xticks([])
        _legend(axes, list(handles.values()), list(handles), 3, handletextpad=0.2, columnspacing=1)
    return out.getvalue()


def _levels(analysis: Analysis, points: Collection[float]) -> tuple[list[str], Any]:
    """Names for the scores given, in bins if they are many, and each system's count of each."""
    counts = [Counter(system.distribution) for system in analysis.systems.values()]
    if names := analysis.measurement.vote_names:
        return list(names), np.array([[count[0], count[1]] for count in counts])
    scores = sorted({score for count in counts for score in count}.union(points))
    if len(scores) <= MAX_LEVELS:
        labels = list(analysis.measurement.score_names) or [f"{s:g}" for s in scores]
        return labels, np.array([[count[s] for s in scores] for count in counts])
    edges = np.linspace(scores[0], scores[-1], 6)
    binned = [np.histogram(list(count), edges, weights=list(count.values()))[0] for count in counts]
    return [f"{edges[k]:.3g} to {edges[k + 1]:.3g}" for k in range(5)], np.array(binned)


def distribution_plot(analysis: Analysis, format: Format, points: Collection[float] = ()) -> bytes:
    """The share of each score among each system's ratings, unused `points` included. Better is greener."""
    labels, (names, counts) = [wrap(name) for name in analysis.systems], _levels(analysis, points)
    shares = counts / counts.sum(axis=1, keepdims=True)
    # Of two colours one is light, to tell them apart in grey.
    tones = np.linspace(1, 0.25 if len(names) == 2 else 0, len(names))
    if not analysis.measurement.lower_is_better:
        tones = tones[::-1]
    with drawing(out := io.BytesIO(), format, height_for(labels)) as axes:
        handles = []
        for share, end, tone in zip(shares.T, shares.cumsum(axis=1).T, tones, strict=True):
            bars = axes.barh(range(len(labels)), share, 0.72, end - share, color=DIVERGING(tone))
            texts = [f"{part:.0%}" if part >= 0.08 else "" for part in share]
            ink = "white" if abs(tone - 0.5) > 0.38 else INK
            axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=7)
            handles.append(bars)
        label_rows(axes, labels, f"Share of {analysis.measurement.unit}s", share=True)
        axes.set_xlim(0, 1)
        axes.grid(False)
        _legend(axes, handles, names, len(names), handlelength=0.9, handletextpad=0.4, columnspacing=1)
    return out.getvalue()


def power_plot(curves: Mapping[str, Sequence[tuple[int, float]]], format: Format) -> bytes:
    """Power against the number of items: one curve of (items, power) points for each label."""
    with drawing(out := io.BytesIO(), format, 3.1) as axes:
        axes.axhline(0.8, color=MUTED, linewidth=0.8, linestyle=(0, (4, 3)))
        handles = []
        for points, colour, marker in zip(curves.values(), cycle(LINES), cycle("osD^vPX")):
            items, power = np.reshape(sorted(points), (-1, 2)).T
            handles += axes.plot(items, power, color=colour, marker=marker, markersize=3.5, linewidth=1.3)
        axes.set(xlabel="Items", ylabel="Power", ylim=(0, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(_percent)
        axes.grid(axis="y")
        columns = 5 if max(map(len, curves), default=0) < 11 else 3
        _legend(axes, handles, [wrap(label, 20) for label in curves], columns, columnspacing=1.2)
    return out.getvalue()


def coherence_plot(npmi: Mapping[int, Sequence[float]], format: Format) -> bytes:
    """Every topic's NPMI and their mean, for each LDA model, keyed by its number of topics."""
    models = {size: np.sort(npmi[size]) for size in sorted(npmi) if len(npmi[size])}
    with drawing(out := io.BytesIO(), format, 3.1) as axes:
        handles = []
        for column, values in enumerate(models.values()):
            # Steps of the golden ratio spread the dots evenly, and the same way every time.
            x = column + 0.4 * ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5)
            handles = axes.plot(x, values, "o", color=ACCENT, alpha=0.5, markersize=3.5, markeredgewidth=0)
            handles += axes.plot([column - 0.28, column + 0.28], [values.mean()] * 2, color=INK)
        axes.set_xticks(range(len(models)), [str(size) for size in models])
        axes.set(xlabel="Number of topics", ylabel="Coherence (NPMI)", xlim=(-0.7, len(models) - 0.3))
        axes.grid(axis="y")
        _legend(axes, handles, ["A topic", "Mean"][: len(handles)], 2)
    return out.getvalue()
