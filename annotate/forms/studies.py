"""Forms for designing and planning a study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from annotate.actions.studies import StudyPlan
from annotate.designs import MAX_SYSTEMS, PRESETS, Criterion, Design, Page
from annotate.designs.design import CUSTOM
from annotate.forms.base import Form, count_field, seed_field, text_area
from annotate.forms.raters import InviteForm as InviteForm  # These two were defined here in release 0.1.
from annotate.forms.raters import SpreadsheetForm as SpreadsheetForm

DESIGNS = PRESETS | {CUSTOM.key: CUSTOM}


class CriterionForm(Form):
    name = forms.CharField(max_length=60)
    question = forms.CharField(max_length=500)
    anchors = text_area(
        "Scale",
        5,
        1000,
        required=False,
        help_text=(
            "A label a line, from worst to best: 2 to 10 lines. Leave it empty for yes or no, and then word "
            "the question so that yes is the good answer: the results and the hidden checks take it so."
        ),
    )

    def clean_anchors(self) -> tuple[str, ...]:
        anchors = tuple(line.strip() for line in self.cleaned_data["anchors"].splitlines() if line.strip())
        if len(anchors) == 1 or len(anchors) > 10:
            raise forms.ValidationError("Give 2 to 10 lines, or none for yes or no.")
        return anchors


CriteriaFormSet = forms.formset_factory(
    CriterionForm, min_num=1, extra=5, max_num=6, absolute_max=6, validate_min=True
)


class StudyForm(Form):
    name = forms.CharField(max_length=100, help_text="Raters do not see it.")
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    target = forms.ChoiceField(label="The right answer", help_text="The system that should be on topic.")
    items = count_field("Items", 100, 100_000, "Drawn at random from those that every chosen system covers.")
    raters_per_item = count_field("Raters for each item", 3, 50)
    instructions = text_area("Instructions", 4, 10_000)
    show_source = forms.BooleanField(label="Show the source", initial=True, required=False)
    show_control = forms.BooleanField(
        label="Show the entity, topic or question", initial=True, required=False
    )
    separate = forms.BooleanField(label="Ask each criterion on a screen of its own", required=False)
    practice = forms.BooleanField(label="Start with a practice round", initial=True, required=False)
    check_every = count_field(
        "Screens between hidden checks", 10, 1000, "Repeats and degraded summaries; 0 for none.", low=0
    )
    long_source = count_field("Show the reference in place of articles over", None, 10**6, "In characters.")
    screens_per_rater = count_field("At most this many screens for one rater", None, 10**6)
    seed = seed_field()
    more = ("practice", "check_every", "long_source", "screens_per_rater", "seed")

    def __init__(self, *args: Any, design: Design, systems: Sequence[str], **kwargs: Any) -> None:
        super().__init__(*args, initial={"name": design.name, "instructions": design.instructions}, **kwargs)
        self.design = design
        for name in ("systems", "target"):
            self.fields[name].choices = [(system, system) for system in systems]  # type: ignore[attr-defined]
        unused = ["practice"] if design is CUSTOM else ["show_source", "show_control", "separate"]
        if not design.has_target:
            unused.append("target")
        if not design.compares_systems:
            unused += ["systems", "long_source"]
        for name in unused:
            del self.fields[name]
        self.criteria = CriteriaFormSet(self.data or None) if design is CUSTOM else None

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        least = self.design.min_systems
        if "systems" in data and not least <= len(data["systems"]) <= MAX_SYSTEMS:
            self.add_error("systems", f"Choose {least} to {MAX_SYSTEMS} systems.")
        elif "target" in data and "systems" in data and data["target"] not in data["systems"]:
            self.add_error("target", "Choose one of the systems ticked above.")
        if self.criteria is not None:
            if not self.criteria.is_valid():
                raise forms.ValidationError("A criterion is incomplete. See the notes beside its fields.")
            names = [criterion.name.casefold() for criterion in self._criteria()]
            if len(set(names)) < len(names):
                raise forms.ValidationError("Give each criterion a different name.")
        return data

    def plan(self) -> StudyPlan:
        data = dict(self.cleaned_data)
        design = replace(self.design, instructions=data.pop("instructions"))
        if self.criteria is not None:
            groups = [(each,) for each in self._criteria()] if data.pop("separate") else [self._criteria()]
            shown = data.pop("show_source"), data.pop("show_control")
            design = replace(design, pages=tuple(Page(group, *shown) for group in groups))
        return StudyPlan(design=design, **data)

    def _criteria(self) -> tuple[Criterion, ...]:
        filled = (form.cleaned_data for form in self.criteria or () if form.cleaned_data)
        return tuple(Criterion(scale="ordinal" if data["anchors"] else "binary", **data) for data in filled)


class PlannerForm(Form):
    raters = count_field("Raters", 6, 1000)
    items = count_field("Items", 100, 100_000)
    ratings_per_item = count_field("Raters for each item", 3, 50)
    systems = count_field("Systems", 2, MAX_SYSTEMS, low=2)
    difference = forms.FloatField(
        label="Difference to detect, on a 1–5 scale", initial=0.5, min_value=0.01, max_value=4
    )
    seconds_per_screen = count_field("Seconds a screen", 120, 3600)
    hourly_wage = forms.FloatField(label="Hourly wage", initial=12, min_value=0, max_value=10_000)
