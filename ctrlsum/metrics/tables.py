"""Systems' figures as a table."""

from collections.abc import Mapping

from ctrlsum.metrics.catalogue import METRIC_KINDS, in_order, label_of
from ctrlsum.metrics.kinds.surface import EMPTY, UNANSWERED
from ctrlsum.metrics.report import Figure
from ctrlsum.stats.tables import Table
from ctrlsum.stats.wording import UNDEFINED

# Each system's figures, by metric.
Figures = Mapping[str, Mapping[str, Figure]]


def figures_table(systems: Figures, title: str) -> Table:
    """A row for each system. A cell has the value and half the width of its interval."""
    metrics = metrics_in(systems)
    rows = tuple(
        (name, *(_cell(metric, figures) for metric in metrics), _outputs(figures))
        for name, figures in systems.items()
    )
    caption = f"{title}. After ± is half the width of a 95% bootstrap interval over articles."
    if title.lower().startswith("oracle"):
        caption += " An oracle has seen the reference, so its scores are no fair comparison."
    return Table(caption, ("System", *(label_of(metric) for metric in metrics), "Outputs"), rows, title)


def _outputs(figures: Mapping[str, Figure]) -> str:
    """A system that failed on every request has no words."""
    return str(figures["words"].n) if "words" in figures else "0"


def metrics_in(systems: Figures) -> list[str]:
    return in_order({metric for figures in systems.values() for metric in figures})


def _cell(metric: str, figures: Mapping[str, Figure]) -> str:
    figure = figures.get(metric)
    # These two are stored only for a system that has such outputs.
    if figure is None and metric in (EMPTY.name, UNANSWERED.name) and "words" in figures:
        return "0.0"
    if figure is None or figure.value is None:
        return UNDEFINED
    digits = METRIC_KINDS[metric].digits if metric in METRIC_KINDS else 3
    value = f"{figure.value:z.{digits}f}"
    if figure.low is None or figure.high is None:
        return value
    return f"{value} ± {(figure.high - figure.low) / 2:.{digits}f}"
