"""Forms that rename, clone, replace and delete."""

from typing import Any

from django import forms

from annotate.designs import MAX_SYSTEMS, PRESETS
from annotate.forms.base import Form, file_field
from annotate.forms.editing import EditForm
from annotate.models import Study


class RenameForm(EditForm):
    def __init__(self, *args: Any, name: str, longest: int = 100, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["name"] = forms.CharField(label="Name", max_length=longest, initial=name)
        self.edits({"name": name})

    def clean(self) -> dict[str, Any]:
        self.refuse_if_stale()
        return self.cleaned_data


class CloneForm(Form):
    name = forms.CharField(label="Name of the clone", max_length=100)


class RateAgainForm(Form):
    name = forms.CharField(label="Name of the new study", max_length=100)
    design = forms.ChoiceField(label="What to ask")
    systems = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, help_text=f"A study compares at most {MAX_SYSTEMS}."
    )

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        has_controls = study.items.exclude(control="none").exists()
        self.fields["design"].choices = [  # type: ignore[attr-defined]
            (design.key, design.name)
            for design in PRESETS.values()
            if design.compares_systems
            and not design.has_target
            and design.min_systems <= len(study.systems)
            and (has_controls or not design.needs_control)
        ]
        self.fields["systems"].choices = [(name, name) for name in study.systems]  # type: ignore[attr-defined]
        self.initial = {"name": f"{study.name[:80]}, rated again", "systems": study.systems[:MAX_SYSTEMS]}


class ReplaceOutputsForm(Form):
    file = file_field("New outputs", "A table with each article or its id, and its summary.")


class DeleteForm(Form):
    confirmed = forms.BooleanField(
        label="I understand that this cannot be undone",
        error_messages={"required": "Tick this to delete it."},
    )
