"""The planner's forms, one for each way of asking."""

from typing import Any

from django import forms

from annotate.designs import MAX_SYSTEMS
from annotate.forms.base import count_field
from annotate.forms.studies import PlannerForm
from ctrlsum.stats import Plan, plan, plan_choices


class ScoresPlanner(PlannerForm):
    title = "Scores"

    def plan(self, **changes: int) -> Plan:
        data: dict[str, Any] = self.cleaned_data | changes
        return plan(**data)


class PairsPlanner(ScoresPlanner):
    title = "Side by side"
    most_shown = 2

    difference = None  # type: ignore[assignment]
    win_percent = forms.FloatField(
        label="Win rate to detect, in percent",
        initial=65,
        min_value=50.5,
        max_value=95,
        help_text="How often the better of two systems would win, with a tie as half a win.",
    )
    tie_percent = forms.FloatField(label="Ties, in percent", initial=20, min_value=0, max_value=90)
    screens_per_item = count_field("Screens for each item", 1, 36)
    seconds_per_screen = count_field("Seconds a screen", 60, 3600)
    field_order = ["raters", "items", "ratings_per_item", "systems", "screens_per_item", "win_percent"]
    field_order += ["tie_percent"]

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            try:
                # The page has its own message for too few raters.
                self.plan(ratings_per_item=1)
            except ValueError as error:
                raise forms.ValidationError(str(error)) from error
        return self.cleaned_data

    def plan(self, **changes: int) -> Plan:
        data: dict[str, Any] = self.cleaned_data | changes
        shares = {"win_share": data.pop("win_percent") / 100, "tie_share": data.pop("tie_percent", 0) / 100}
        return plan_choices(**data, **shares, shown=min(self.most_shown, data["systems"]))


class BestWorstPlanner(PairsPlanner):
    title = "Best and worst"
    most_shown = 4

    tie_percent = None  # type: ignore[assignment]
    systems = count_field("Systems", 4, MAX_SYSTEMS, low=3)
    seconds_per_screen = count_field("Seconds a screen", 120, 3600)


class MarksPlanner(ScoresPlanner):
    title = "Marked errors"
    # From FaithBench: `python benchmarks/marks.py`.
    spreads = {"taste_sd": 0.25, "item_sd": 0.67, "noise_sd": 0.58}

    difference = forms.FloatField(
        label="Difference to detect, in errors per summary",
        initial=0.5,
        min_value=0.01,
        max_value=20,
        help_text="This assumes about one error in a summary. Larger counts vary more.",
    )
    seconds_per_screen = count_field("Seconds a screen", 240, 3600)

    def plan(self, **changes: int) -> Plan:
        values: dict[str, Any] = self.cleaned_data | self.spreads | changes
        return plan(**values)


class SentencesPlanner(MarksPlanner):
    title = "Sentence by sentence"
    spreads = {"taste_sd": 10.0, "item_sd": 14.3, "noise_sd": 11.5}

    difference = forms.FloatField(
        label="Difference to detect, in percentage points of sentences supported",
        initial=15,
        min_value=0.1,
        max_value=100,
    )


PLANNERS: dict[str, type[ScoresPlanner]] = {
    "scores": ScoresPlanner,
    "pairs": PairsPlanner,
    "best-worst": BestWorstPlanner,
    "marks": MarksPlanner,
    "sentences": SentencesPlanner,
}
