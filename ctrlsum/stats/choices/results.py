"""What an analysis of choices returns. It extends that of scores, so the same rankings and tables apply."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ctrlsum.stats.results import Analysis, Pair, SystemResult
from ctrlsum.stats.scales import Measurement
from ctrlsum.stats.wording import listed

STRENGTH = Measurement(
    heading="Strength",
    noun="strength",
    axis_label="Strength (log-odds)",
    caption="Strength is the Bradley-Terry log-odds of beating an average system. A tie is half a win.",
    reported="each system's Bradley-Terry strength in natural log-odds",
    reported_by_medians="each system's Bradley-Terry strength in natural log-odds",
    unit="choice",
    score_names=("Lost", "Tied", "Won"),
    has_medians=False,
    open_ended=True,
    relative=True,
)
# The fields that describe scores, and say nothing about choices.
_ABOUT_SCORES = {"mean", "mean_of_medians", "majority", "distribution", "p_welch", "weighted", "effect_size"}
_ABOUT_SCORES |= {"spread", "difference_panel"}


@dataclass(frozen=True, kw_only=True)
class Strength(SystemResult):
    """`strength` is in natural log-odds, and compares only with those of the same linked set."""

    wins: int
    ties: int
    losses: int

    @property
    def strength(self) -> float:
        return self.mean

    @property
    def win_rate(self) -> float:
        """A tie is half a win. Unlike the strength, it depends on which opponents the system met."""
        return (self.wins + self.ties / 2) / self.n


@dataclass(frozen=True, kw_only=True)
class Matchup(Pair):
    """The counts are of the two systems' own meetings. `difference` is in strength, from all the choices."""

    wins_a: int
    wins_b: int
    ties: int
    # Whether a chain of choices links the two. If not, `difference` means nothing and there is no test.
    linked: bool


@dataclass(frozen=True)
class Bias:
    """A leaning toward the first or the longer summary.

    `share` is what that summary won of `n` choices. `effect` is its gain in log-odds between equally strong
    systems, with an interval and p for any raters, and again for these.
    """

    n: int
    share: float
    effect: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    low_panel: float | None = None
    high_panel: float | None = None
    p_panel: float | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Chooser:
    """One rater's habits. `agreement` is how often another rater of the same pair gave the same answer."""

    n: int
    tie_share: float
    first_share: float
    agreement: float | None


@dataclass(frozen=True, kw_only=True)
class ChoiceAnalysis(Analysis):
    """`systems` runs from strongest to weakest. `sets` lists the systems that chains of choices link."""

    systems: Mapping[str, Strength]
    pairs: tuple[Matchup, ...]
    sets: tuple[tuple[str, ...], ...]
    # Toward the "first" summary and, if lengths are known and differ, the "longer" one.
    biases: Mapping[str, Bias]
    choosers: Mapping[str, Chooser]
    # Whether some systems never lost to the others, so that a tie was added to keep the strengths finite.
    separated: bool

    @property
    def measurement(self) -> Measurement:
        return STRENGTH

    @property
    def caveat(self) -> str:
        if len(self.sets) == 1:
            return ""
        sets = "; ".join(listed(names) for names in self.sets)
        return (
            f"The systems do not form one connected set, but {len(self.sets)} that never met ({sets}). "
            "Strengths compare only within a set."
        )

    def to_json(self) -> dict[str, Any]:
        systems = {
            name: {"strength": system.strength, "win_rate": system.win_rate} | _fields(system)
            for name, system in self.systems.items()
        }
        pairs = [_fields(pair) | ({} if pair.linked else {"difference": None}) for pair in self.pairs]
        return {
            "n_choices": self.n_ratings,
            "n_items": self.n_items,
            "n_raters": self.n_raters,
            "systems": systems,
            "pairs": pairs,
            "connected": len(self.sets) == 1,
            "sets": [list(names) for names in self.sets],
            "separated": self.separated,
            "biases": {name: asdict(bias) for name, bias in self.biases.items()},
            "alpha_ordinal": self.alpha_ordinal,
            "alphas": {level: asdict(alpha) for level, alpha in self.alphas.items()},
            "fleiss_kappa": self.fleiss_kappa,
            "reasons": dict(self.reasons),
            "raters": {name: asdict(chooser) for name, chooser in self.choosers.items()},
            "advice": [asdict(advice) for advice in self.advice],
            "conclusion": self.conclusion,
            "method": self.method,
            "signature": self.signature,
        }


def _fields(result: Strength | Matchup) -> dict[str, Any]:
    return {name: value for name, value in asdict(result).items() if name not in _ABOUT_SCORES}
