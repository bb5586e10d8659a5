"""A score on a scale of two to ten labelled points."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from annotate.designs.kinds.options import ButtonRow
from annotate.errors import Refused

if TYPE_CHECKING:
    from annotate.designs.design import Criterion


class Ordinal(ButtonRow):
    name = "ordinal"
    label = "A scale"
    has_anchors = True
    in_paper_table = True
    can_be_judged = True

    def check(self, criterion: "Criterion") -> None:
        if not 2 <= len(criterion.anchors) <= 10:
            raise Refused("A scale needs 2 to 10 anchors, from worst to best.")

    def options(self, criterion: "Criterion", texts: Sequence[str]) -> Mapping[int, str]:
        return dict(enumerate(criterion.shown_anchors, 1))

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
