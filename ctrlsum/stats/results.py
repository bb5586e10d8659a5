"""What the statistics return. A figure that cannot be computed is None, with its reason beside it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ctrlsum.stats.scales import Measurement, Scale, measurement_of

LEVEL = 0.05


@dataclass(frozen=True)
class SystemResult:
    """`low` and `high` bound `mean` at 95%. `majority` is the share of items most raters said yes to."""

    n: int
    n_items: int
    n_raters: int
    mean: float
    low: float | None
    high: float | None
    mean_of_medians: float
    majority: float | None  # binary and choice scales only
    distribution: Mapping[float, int]
    reason: str | None


@dataclass(frozen=True)
class Pair:
    """`difference` is a minus b, where a has the better mean. `p` and the interval are uncorrected."""

    a: str
    b: str
    difference: float
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    p_welch: float | None
    significant: bool
    weighted: bool  # raters' loads were uneven, and the busier ones were weighted down
    reason: str | None
    note: str | None  # set when the two systems were not rated on the same items


@dataclass(frozen=True)
class RaterResult:
    """`correlation` and `offset` compare with the other raters' mean, over `n_shared` summaries."""

    n: int
    n_shared: int
    mean: float
    correlation: float | None
    offset: float | None
    reason: str | None


@dataclass(frozen=True)
class PositionBias:
    """`effect` is the score in first place minus the score in later places, for the same system."""

    effect: float | None
    low: float | None
    high: float | None
    p: float | None
    means: Mapping[int, float]
    reason: str | None


@dataclass(frozen=True)
class Analysis:
    """`systems` runs from best to worst. `reasons` explains an undefined alpha or kappa, by field name."""

    scale: Scale
    n_ratings: int
    n_items: int
    n_raters: int
    systems: Mapping[str, SystemResult]
    pairs: tuple[Pair, ...]
    alpha_ordinal: float | None
    fleiss_kappa: float | None
    reasons: Mapping[str, str]
    raters: Mapping[str, RaterResult]
    position: PositionBias | None  # None when no rating has a position
    conclusion: str
    method: str
    signature: str

    @property
    def measurement(self) -> Measurement:
        return measurement_of(self.scale)

    def to_json(self) -> dict[str, Any]:
        """Every field, as the plain values that `json.loads` would give."""
        data = asdict(self)
        data["pairs"] = list(data["pairs"])
        for system in data["systems"].values():
            system["distribution"] = {f"{score:.15g}": n for score, n in system["distribution"].items()}
        if position := data["position"]:
            position["means"] = {str(place): mean for place, mean in position["means"].items()}
        return data


@dataclass(frozen=True)
class Disagreement:
    """`scores` are one for each rater, ascending. `spread` is the highest minus the lowest."""

    item: str
    system: str
    scores: tuple[float, ...]
    spread: float


@dataclass(frozen=True)
class Correlation:
    """A metric against the mean rating, over `n` summaries (all items pooled) or `n` systems."""

    metric: str
    level: Literal["summary", "system"]
    n: int
    pearson: float | None
    spearman: float | None
    kendall: float | None
    reason: str | None


@dataclass(frozen=True)
class Proportion:
    """A share and its interval. Only `choice_accuracy` can leave the interval undefined."""

    share: float
    low: float | None
    high: float | None
    reason: str | None = None


@dataclass(frozen=True)
class Plan:
    """What the planner expects of a study."""

    power: float
    hours: float
    hours_per_rater: float
    cost: float
