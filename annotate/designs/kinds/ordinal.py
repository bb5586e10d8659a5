"""A score on a scale of two to ten labelled points."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from annotate.designs.kinds.options import ButtonRow

if TYPE_CHECKING:
    from annotate.designs.design import Criterion


class Ordinal(ButtonRow):
    name = "ordinal"
    in_paper_table = True

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return dict(enumerate(criterion.anchors, 1))

    def column_hint(self, criterion: "Criterion") -> str:
        return f"1-{len(criterion.anchors)}"

    def alike(self, first: float, again: float) -> bool:
        return abs(first - again) <= 1

    def marked_down(self, criterion: "Criterion", ruined: float, others: Sequence[float]) -> bool:
        middle = (len(criterion.anchors) + 1) / 2
        return ruined < middle

    def method(self, criterion: "Criterion") -> str:
        # Imported ratings come without their scale.
        if not criterion.anchors:
            return "rated on a numeric scale"
        return f"scored from 1 to {len(criterion.anchors)}"
