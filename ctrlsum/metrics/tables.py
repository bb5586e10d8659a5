"""Systems' figures as a table."""

from collections.abc import Mapping

from ctrlsum.metrics.report import LABELS, Figure
from ctrlsum.stats.tables import Table
from ctrlsum.stats.wording import UNDEFINED

# The metrics that are written with more than one decimal.
DIGITS = {"bertscore": 3, "length_mad": 2, "length_pcc": 2, "topic_focus": 3, "topic_contrast": 2}
# Each system's figures, by metric.
Figures = Mapping[str, Mapping[str, Figure]]


def figures_table(systems: Figures, title: str) -> Table:
    """A row for each system. A cell has the value and half the width of its interval."""
    metrics = metrics_in(systems)
    rows = tuple(
        (name, *(_cell(metric, figures.get(metric)) for metric in metrics), str(figures["words"].n))
        for name, figures in systems.items()
    )
    caption = f"{title}. After ± is half the width of a 95% bootstrap interval over articles."
    if title.lower().startswith("oracle"):
        caption += " An oracle has seen the reference, so its scores are no fair comparison."
    return Table(caption, ("System", *(LABELS[metric] for metric in metrics), "Outputs"), rows)


def metrics_in(systems: Figures) -> list[str]:
    return [metric for metric in LABELS if any(metric in figures for figures in systems.values())]


def _cell(metric: str, figure: Figure | None) -> str:
    if figure is None or figure.value is None:
        return UNDEFINED
    digits = DIGITS.get(metric, 1)
    value = f"{figure.value:z.{digits}f}"
    if figure.low is None or figure.high is None:
        return value
    return f"{value} ± {(figure.high - figure.low) / 2:.{digits}f}"
