"""The forms of the results page. The choice of what to show is sent by GET, so links hold it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.forms import BoundField
from django.http import QueryDict

from annotate.forms.base import Form, file_field
from annotate.models import Study
from annotate.queries.presentation import Presentation
from ctrlsum.stats.standings import RATERS, TESTS

MAX_NAME = 60


@dataclass(frozen=True)
class Pickable:
    """A system, criterion or panel as the form lists it."""

    stored: str
    value: str
    ticked: bool
    name_field: BoundField


class PresentationForm(forms.Form):
    """Systems, criteria and panels are sent by their places in the study, which keeps the link short."""

    test = forms.ChoiceField(
        label="Test", choices=[(test.name, test.label) for test in TESTS.values()], widget=forms.RadioSelect
    )
    baseline = forms.TypedChoiceField(
        coerce=int,
        empty_value=None,
        required=False,
        help_text="The table stars the systems that differ from it. With none, it shows the groups.",
    )
    pooled = forms.BooleanField(label="Pool the groups of items", required=False)

    def __init__(self, query: QueryDict, study: Study, panels: Sequence[str]) -> None:
        data = query.copy()
        data.setdefault("test", RATERS.name)
        # A bare "?pooled" is a yes too.
        if data.get("pooled") == "":
            data["pooled"] = "1"
        super().__init__(data, label_suffix="", auto_id="show-%s")
        criteria = [criterion.name for criterion in study.design.criteria]
        self.stored = {"systems": study.systems, "criteria": criteria, "panels": panels}
        for kind, names in self.stored.items():
            places = list(enumerate(names))
            self.fields[kind] = forms.TypedMultipleChoiceField(choices=places, coerce=int, required=False)
            for place, name in places:
                attributes = {"placeholder": name, "aria-label": f"Name to print for {name or 'no panel'}"}
                self.fields[f"{kind[0]}{place}"] = forms.CharField(
                    label=name, max_length=MAX_NAME, required=False, widget=forms.TextInput(attributes)
                )
        baseline = self.fields["baseline"]
        assert isinstance(baseline, forms.ChoiceField)
        baseline.choices = [("", "None"), *enumerate(study.systems)]

    def _picked(self, kind: str) -> list[str]:
        """The names that are ticked, or none if all are."""
        places = sorted(set(self.cleaned_data[kind]))
        return [] if len(places) == len(self.stored[kind]) else [self.stored[kind][place] for place in places]

    def _names(self, kind: str) -> dict[str, str]:
        typed = {name: self.cleaned_data[f"{kind[0]}{place}"] for place, name in enumerate(self.stored[kind])}
        return {stored: " ".join(name.split()) for stored, name in typed.items() if name}

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        for kind, stored in self.stored.items():
            # A link with no ticks means all, but someone who has cleared every tick of the form does not.
            if "ticked" in self.data and any(stored) and not self.cleaned_data[kind]:
                raise forms.ValidationError(f"Tick at least one of the {kind}.")
            names = self._names(kind)
            printed = Counter(names.get(name, name) for name in self._picked(kind) or stored)
            for name, count in printed.items():
                if count > 1:
                    raise forms.ValidationError(f"Two {kind} would be named “{name}”. Rename one.")
        baseline, systems = self.cleaned_data["baseline"], self.cleaned_data["systems"]
        if baseline is not None and systems and baseline not in systems:
            raise forms.ValidationError("The baseline must be one of the systems that are ticked.")
        return self.cleaned_data

    def problems(self) -> str:
        problems = [str(error) for error in self.non_field_errors()]
        problems += [f"{field.label}: {error}" for field in self for error in field.errors]
        return " ".join(problems)

    def presentation(self) -> Presentation:
        baseline = self.cleaned_data["baseline"]
        return Presentation(
            systems=self._picked("systems"),
            panels=self._picked("panels"),
            criteria=self._picked("criteria"),
            system_names=self._names("systems"),
            criterion_names=self._names("criteria"),
            panel_names=self._names("panels"),
            baseline="" if baseline is None else self.stored["systems"][baseline],
            test=TESTS[self.cleaned_data["test"]],
            pooled=self.cleaned_data["pooled"],
        )

    def query(self) -> QueryDict:
        """The valid choices in their shortest form, for links and for keeping."""
        query = QueryDict(mutable=True)
        for name, value in self.cleaned_data.items():
            if name in self.stored:
                if self._picked(name):
                    query.setlist(name, [str(place) for place in sorted(set(value))])
            elif value is True:
                query[name] = "1"
            elif value is not None and value is not False and value != "":
                query[name] = str(value)
        return query

    def lists(self) -> dict[str, list[Pickable]]:
        """The rows of the form, by kind. Panels are listed only if the study has some."""
        lists = {}
        for kind, names in self.stored.items():
            ticked = self[kind].value()
            if any(names):
                lists[kind] = [
                    Pickable(name, str(place), not ticked or str(place) in ticked, self[f"{kind[0]}{place}"])
                    for place, name in enumerate(names)
                ]
        return lists


class MetricsForm(Form):
    file = file_field(
        "A table of your metrics",
        "It needs the item and system columns of the raw ratings, and a column of numbers for each metric. "
        "It replaces the metrics that you uploaded before.",
    )
