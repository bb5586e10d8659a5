"""The corrected estimates beside the people's and the judge's own. This module loads matplotlib."""

import io

from ctrlsum.stats import plots
from ctrlsum.stats.judges.correction import Correction


def correction_plot(correction: Correction, title: str, is_share: bool, format: plots.Format) -> bytes:
    labels = [plots.wrap(name) for name in correction.systems]
    ways = (
        ("corrected", "Corrected", plots.ACCENT, "o", -0.22),
        ("people", "People alone", plots.MUTED, "s", 0.0),
        ("judge", "Judge alone (model-labelled)", plots.OCHRE, "^", 0.22),
    )
    with plots.drawing(out := io.BytesIO(), format, plots.height_for(labels) + 0.2 * len(labels)) as axes:
        for name, label, color, marker, shift in ways:
            found = [getattr(each, name) for each in correction.systems.values()]
            rows = [(row + shift, each) for row, each in enumerate(found) if each]
            for place, each in rows:
                if each.low is not None:
                    axes.plot([each.low, each.high], [place, place], color=color, linewidth=1.2)
            values, places = [each.value for _, each in rows], [place for place, _ in rows]
            axes.plot(values, places, marker, color=color, label=label, markersize=4)
        plots.label_rows(axes, labels, f"{title}, with 95% intervals", share=is_share)
        axes.figure.legend(loc="outside upper right", ncols=3)
    return out.getvalue()
