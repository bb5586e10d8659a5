"""The one form between a corpus's outputs and its raters' links."""

from typing import Any

from django import forms

from annotate.actions.studies import StudyPlan
from annotate.designs import MAX_SYSTEMS
from annotate.forms.base import count_field, seed_field
from annotate.forms.raters import InviteForm
from annotate.models import Corpus
from annotate.queries import evaluation
from annotate.queries.offers import system_names
from ctrlsum.stats.wording import count


class EvaluationForm(InviteForm):
    design = forms.ChoiceField(widget=forms.RadioSelect)
    systems = forms.MultipleChoiceField(label="Systems to compare", widget=forms.CheckboxSelectMultiple)
    items = count_field("At most this many items", 100, 100_000, "Drawn at random if there are more.")
    raters_per_item = count_field("Raters for each item", None, 50, "Three, or all if you name fewer.")
    name = forms.CharField(
        label="The study’s name", max_length=100, required=False, help_text="By default, its design’s."
    )
    normalise = forms.BooleanField(label="Give all summaries the same casing and spacing", required=False)
    seed = seed_field()

    def __init__(self, *args: Any, corpus: Corpus, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        outputs = {system.name: vars(system)["count"] for system in evaluation.own_systems(corpus)}
        names = system_names(corpus)
        self.fields["systems"].choices = [  # type: ignore[attr-defined]
            (name, f"{name} ({count(outputs[name], 'output')})" if name in outputs else name)
            for name in names
        ]
        # With more systems than a study can take, ticking the first few would choose for the researcher.
        if len(outputs) <= MAX_SYSTEMS:
            self.fields["systems"].initial = list(outputs) or names[:1]
        self.designs = {design.key: design for design in evaluation.suitable_designs(corpus, len(names))}
        self.fields["design"].choices = [(key, key) for key in self.designs]  # type: ignore[attr-defined]
        self.fields["design"].initial = next(iter(self.designs))
        self.fields["names"].label = "Raters’ names"
        self.fields[
            "names"
        ].help_text = "One a line, for your eyes only. Each gets a link, and needs no account."

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "design" in data and "systems" in data:
            least = self.designs[data["design"]].min_systems
            if not least <= len(data["systems"]) <= MAX_SYSTEMS:
                self.add_error("systems", f"Choose {least} to {MAX_SYSTEMS} systems for this design.")
        return data

    def plan(self) -> StudyPlan:
        data = self.cleaned_data
        design = self.designs[data["design"]]
        return StudyPlan(
            name=data["name"] or design.name,
            design=design,
            systems=data["systems"],
            items=data["items"],
            raters_per_item=data["raters_per_item"] or evaluation.raters_per_item(len(data["names"])),
            seed=data["seed"],
            normalise=data["normalise"],
        )
