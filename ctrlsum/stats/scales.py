"""The scales that scores can be on. Everything that the statistics do differently by scale is stated here."""

from dataclasses import dataclass
from typing import Literal

Scale = Literal["ordinal", "binary", "rank", "choice", "errors", "error_rate", "supported"]


@dataclass(frozen=True)
class SecondFigure:
    """A figure that is reported beside each system's mean."""

    column: str
    legend: str


@dataclass(frozen=True)
class Measurement:
    """How the scores on one scale are analysed, and the words that describe them."""

    # A system's mean, as a column's heading and inside a sentence.
    heading: str
    noun: str
    axis_label: str
    # What the table of systems must explain.
    caption: str
    # These complete "We report ..." in a methods paragraph, for the means and for the CTRLsum paper's figure.
    reported: str
    reported_by_medians: str
    second_figure: SecondFigure | None = None
    # For scores that are votes, the names of 0 and 1. Their mean is then a share.
    vote_names: tuple[str, str] | None = None
    lower_is_better: bool = False
    # What is counted, and the names of its values from the lowest up, where they have any.
    unit: str = "rating"
    score_names: tuple[str, ...] = ()
    # Whether an item has a median, as the CTRLsum paper's figure needs.
    has_medians: bool = True
    # Where lower is better, how a table's caption says so.
    direction_note: str = ""
    # The scale has no highest score, so a plot's axis follows the figures.
    open_ended: bool = False
    # Scores bunch at the ends of the scale, so differences are tested on the logit.
    bounded: bool = False
    # The scores on a screen depend on each other, so a rater cannot be strict or lenient.
    relative: bool = False
    # One system is picked on each screen, so kappa is about which one.
    single_pick: bool = False

    @property
    def is_share(self) -> bool:
        return self.vote_names is not None

    @property
    def direction(self) -> int:
        """Multiply a score by this to make higher mean better."""
        return -1 if self.lower_is_better else 1


MEASUREMENTS: dict[str, Measurement] = {
    "ordinal": Measurement(
        heading="Mean score",
        noun="mean score",
        axis_label="Score",
        caption="Median-then-mean is the mean over items of the raters' median.",
        reported="each system's mean score",
        reported_by_medians="the mean over items of each system's median score",
        second_figure=SecondFigure("Median-then-mean", "Median-then-mean"),
    ),
    "binary": Measurement(
        heading="Yes votes",
        noun="yes votes",
        axis_label="Yes",
        caption="Majority yes is the share of items on which most raters said yes.",
        reported="each system's share of yes votes",
        reported_by_medians="the share of items on which most raters said yes (a tie counts as no)",
        second_figure=SecondFigure("Majority yes", "Items with a majority of yes"),
        vote_names=("No", "Yes"),
        bounded=True,
    ),
    "rank": Measurement(
        heading="Mean rank",
        noun="mean rank",
        axis_label="Rank (lower is better)",
        caption="A lower rank is better.",
        reported="each system's mean rank (lower is better)",
        reported_by_medians="the mean over items of each system's median rank (lower is better)",
        lower_is_better=True,
        direction_note="a lower rank is better",
        bounded=True,
        relative=True,
    ),
    "choice": Measurement(
        heading="Picked",
        noun="share picked",
        axis_label="Picked",
        caption="Picked is the share of the screens that showed the system.",
        reported="how often each system was picked when shown",
        reported_by_medians="the share of items on which most raters picked each system",
        vote_names=("Not picked", "Picked"),
        bounded=True,
        relative=True,
        single_pick=True,
    ),
    "errors": Measurement(
        heading="Errors per summary",
        noun="errors per summary",
        axis_label="Errors per summary (fewer is better)",
        caption="Fewer errors are better.",
        reported="each system's mean number of errors per summary (fewer is better)",
        reported_by_medians="the mean over items of each system's median number of errors (fewer is better)",
        lower_is_better=True,
        direction_note="fewer errors are better",
        open_ended=True,
    ),
    "error_rate": Measurement(
        heading="Errors per 100 words",
        noun="errors per 100 words",
        axis_label="Errors per 100 words (fewer is better)",
        caption="Fewer errors are better.",
        reported="each system's mean number of errors per 100 words (fewer is better)",
        reported_by_medians="the mean over items of each system's median errors per 100 words",
        lower_is_better=True,
        direction_note="fewer errors are better",
        open_ended=True,
    ),
    "supported": Measurement(
        heading="Sentences supported (%)",
        noun="percentage of sentences supported",
        axis_label="Sentences supported (%)",
        caption="Each summary weighs the same, however many sentences it has.",
        reported="the mean percentage of a summary's sentences that were judged supported",
        reported_by_medians="the mean over items of the median percentage of sentences judged supported",
    ),
}


def measurement_of(scale: str) -> Measurement:
    if scale not in MEASUREMENTS:
        raise ValueError(f"Unknown scale {scale!r}. Choose from {', '.join(MEASUREMENTS)}.")
    return MEASUREMENTS[scale]
