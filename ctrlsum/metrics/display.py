"""Systems' figures as plots. This module loads matplotlib."""

import io
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.ticker import MaxNLocator

from ctrlsum.metrics.catalogue import label_of
from ctrlsum.metrics.report import Figure
from ctrlsum.metrics.tables import Figures, metrics_in
from ctrlsum.metrics.tables import figures_table as figures_table  # It was defined here in release 0.1.
from ctrlsum.stats import plots


def figures_plot(systems: Figures, format: plots.Format, metric: str = "") -> bytes:
    """Plot each system's value and interval for one metric, by default the first that applies."""
    metric = metric or metrics_in(systems)[0]
    labels = list(map(plots.wrap, systems))
    out = io.BytesIO()
    with plots.drawing(out, format, plots.height_for(labels)) as axes:
        for row, figures in enumerate(systems.values()):
            if (figure := figures.get(metric)) and figure.value is not None:
                axes.plot([figure.value], [row], "o", color=plots.ACCENT)
                if figure.low is not None and figure.high is not None:
                    axes.plot([figure.low, figure.high], [row, row], color=plots.ACCENT)
        plots.label_rows(axes, labels, f"{label_of(metric)}, with its 95% interval", share=False)
    return out.getvalue()


def curve_plot(
    curves: Mapping[str, Mapping[float, Figure]], title: str, metric: str, format: plots.Format
) -> bytes:
    """Learning curves: for each model, a metric with its interval against what `title` names."""
    out = io.BytesIO()
    with plots.drawing(out, format, 2.8 + 0.18 * len(curves)) as axes:
        for (name, points), color in zip(curves.items(), cycle(plots.LINES)):
            positions = sorted(points)
            figures = [points[position] for position in positions]
            value = np.array([figure.value for figure in figures], float)
            low = np.array([figure.low for figure in figures], float)
            high = np.array([figure.high for figure in figures], float)
            axes.plot(positions, value, "o-", color=color, label=plots.wrap(name, 60))
            axes.fill_between(positions, low, high, color=color, alpha=0.12, linewidth=0)
        axes.set(
            xlabel=title,
            ylabel=label_of(metric),
            xticks=sorted({x for points in curves.values() for x in points}),
        )
        axes.grid(axis="y")
        axes.figure.legend(loc="outside upper left")
    return out.getvalue()


def loss_plot(points: Sequence[Sequence[float]], format: plots.Format) -> bytes:
    """Plot the training loss, given as (step, loss) pairs, with its moving average."""
    steps = [point[0] for point in points]
    losses = [point[1] for point in points]
    reach = max(1, len(points) // 15)
    recent = [losses[max(0, end - reach) : end] for end in range(1, len(losses) + 1)]
    out = io.BytesIO()
    with plots.drawing(out, format, 2.6) as axes:
        axes.plot(steps, losses, ".", color=plots.ACCENT, alpha=0.35, markeredgewidth=0)
        axes.plot(steps, [sum(each) / len(each) for each in recent], color=plots.ACCENT)
        axes.set(xlabel="Step", ylabel="Training loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")
    return out.getvalue()
