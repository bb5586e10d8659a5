"""What the statistics return. A figure that cannot be computed is None, with its reason beside it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ctrlsum.stats.scales import Measurement, Scale, measurement_of

LEVEL = 0.05
UNSHARED_ITEMS = "few or no items in common, so the difference may be due to the items"


@dataclass(frozen=True)
class SystemResult:
    """`low` and `high` bound `mean` at 95% for any raters, and `low_panel` and `high_panel` for these.

    `majority` is the share of items that most raters said yes to.
    """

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
    low_panel: float | None = None
    high_panel: float | None = None


@dataclass(frozen=True)
class Spread:
    """Unbiased estimates of three variances of one system's scores. By chance, one can be negative."""

    taste: float  # how much raters differ in their liking for the system
    item: float  # how much the system's quality differs between items
    noise: float  # what is left in a single rating


@dataclass(frozen=True)
class Pair:
    """`difference` is a minus b, where a has the better mean.

    `p_adjusted` speaks for other raters and items, and `p_panel` for these raters on other items. Both are
    corrected for the number of pairs. `p` and the two intervals are not.
    """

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
    p_panel: float | None = None
    # The difference within each rater. It equals `difference` if every screen showed both systems.
    difference_panel: float | None = None
    low_panel: float | None = None
    high_panel: float | None = None
    effect_size: float | None = None  # Cohen's d
    # The result was unanimous, so `p_adjusted` or `p_panel` comes from an exact test, which has no interval.
    exact: bool = False
    spread: Spread | None = None
    # Most raters saw only one of the two, so the test for any raters stands in for the panel's.
    between_raters: bool = False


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
class Alpha:
    """Krippendorff's alpha, and its 95% interval for these raters on other items."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Advice:
    """The least further work that would settle a pair, if its difference is as large as it looks.

    Either `raters` new raters each rate `items_each` of the study's items, or they join the present raters
    on `new_items` further items. `screens` is None if no amount within the search would do.
    """

    a: str
    b: str
    raters: int = 0
    items_each: int = 0
    new_items: int = 0
    screens: int | None = None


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
    # By level of measurement: "nominal", "ordinal" and "interval". Empty if alpha is undefined.
    alphas: Mapping[str, Alpha] = field(default_factory=dict)
    # For the systems that could not be told from the best one, the cheapest first.
    advice: tuple[Advice, ...] = ()
    # The standard deviation of single ratings, against which a difference counts as small.
    sd: float = 0.0

    @property
    def measurement(self) -> Measurement:
        return measurement_of(self.scale)

    @property
    def caveat(self) -> str:
        """What must be said wherever these figures are ranked."""
        return ""

    def to_json(self) -> dict[str, Any]:
        """Every field, as the plain values that `json.loads` would give."""
        data = asdict(self)
        data["pairs"], data["advice"] = list(data["pairs"]), list(data["advice"])
        for level in ("nominal", "interval"):
            data[f"alpha_{level}"] = self.alphas[level].value if self.alphas else None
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
