"""A plot of errors by system and category."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from ctrlsum.stats.plots import INK, Format, drawing, height_for, wrap

SHADES = LinearSegmentedColormap.from_list("errors", ["#f7f1e6", "#dcb277", "#8a4a0e"])
# With more categories than this, their names stand upright.
LEVEL_NAMES = 5


def category_plot(means: Mapping[str, Sequence[float]], categories: Sequence[str], format: Format) -> bytes:
    """A grid with each system's errors per summary in each category. More errors are darker."""
    labels = [wrap(name) for name in means]
    grid = np.array(list(means.values())).reshape(len(labels), len(categories))
    darkest = grid.max(initial=0) or 1
    upright = len(categories) > LEVEL_NAMES
    with drawing(out := io.BytesIO(), format, height_for(labels) + (0.8 if upright else 0)) as axes:
        if categories:
            axes.pcolormesh(grid, cmap=SHADES, vmin=0, vmax=darkest, edgecolors="white", linewidth=1)
        for (row, column), mean in np.ndenumerate(grid):
            ink = "white" if mean > 0.75 * darkest else INK
            axes.text(column + 0.5, row + 0.5, f"{mean:.2f}", ha="center", va="center", color=ink)
        names = [wrap(name.replace(".", ". "), 18 if upright else 12) for name in categories]
        axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=90 if upright else 0, fontsize=7.5)
        axes.set_yticks(np.arange(len(labels)) + 0.5, labels)
        axes.set(ylim=(len(labels), 0), xlabel="Errors per summary")
        axes.tick_params(length=0)
        axes.spines["bottom"].set_visible(False)
    return out.getvalue()
