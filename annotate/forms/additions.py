"""Forms that add to a study which has been opened, or take an item out of it."""

from typing import Any

from django import forms

from annotate.actions.additions import More, new_rater_names
from annotate.forms.base import Form, count_field, text_area
from annotate.forms.raters import names_in
from annotate.models import Study

MAX_ITEMS = 100_000
MAX_ANSWERS = 50
MAX_RATERS = 500


class AdditionForm(Form):
    # How many additions the study had when the page was drawn.
    seen = forms.IntegerField(widget=forms.HiddenInput, min_value=0)

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.study = study
        self.initial = {**self.initial, "seen": study.additions.count()}

    def wanted(self) -> More:
        raise NotImplementedError

    def offer_panels(self, panels: list[str], unnamed: str) -> None:
        """Ask for the panel only in a study that has a named one."""
        if panels:
            choices = [("", unnamed), *((name, name) for name in panels)]
            self.fields["panel"] = forms.ChoiceField(label="Panel", choices=choices, required=False)


class MoreItemsForm(AdditionForm):
    items = count_field("New items", 20, MAX_ITEMS)

    def wanted(self) -> More:
        return More(items=self.cleaned_data["items"])


class MoreAnswersForm(AdditionForm):
    answers = count_field("More answers for each item", 1, MAX_ANSWERS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offer_panels(list(self.study.pool.own_panels), "The study’s first raters")

    def wanted(self) -> More:
        return More(answers=self.cleaned_data["answers"], panel=self.cleaned_data.get("panel", ""))


class MoreRatersForm(AdditionForm):
    names = text_area("Names of the new raters", 3, 10_000, help_text="One a line.")
    items_each = count_field("Items for each", 10, MAX_ITEMS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        pool = self.study.pool
        named = pool.enrolments.exclude(panel="").order_by("pk").values_list("panel", flat=True)
        self.offer_panels(list(dict.fromkeys([*named, *pool.own_panels])), "No named panel")
        self.initial["items_each"] = min(10, self.study.items.count())
        # Otherwise the new raters would be reported apart from everyone else.
        self.initial["panel"] = named.first() if not pool.enrolments.filter(panel="").exists() else ""

    def clean_names(self) -> list[str]:
        return names_in(self.cleaned_data["names"])

    def wanted(self) -> More:
        names, each = self.cleaned_data["names"], self.cleaned_data["items_each"]
        return More(raters=len(names), names=names, items_each=each, panel=self.cleaned_data.get("panel", ""))


class NewPanelForm(AdditionForm):
    panel = forms.CharField(label="Name of the panel", max_length=50, help_text="Such as expert.")
    answers = count_field("Its answers for each item", 3, MAX_ANSWERS)
    names = text_area("Names of its raters", 3, 10_000, required=False, help_text="One a line.")
    is_crowd = forms.BooleanField(
        label="Recruit it from a crowd", required=False, help_text="Then set the terms under Crowd and pay."
    )

    def clean_names(self) -> list[str]:
        return names_in(self.cleaned_data["names"])

    def wanted(self) -> More:
        data = self.cleaned_data
        return More(
            answers=data["answers"],
            names=data["names"],
            panel=data["panel"],
            is_new_panel=True,
            is_crowd=data["is_crowd"],
        )


class AdviceForm(AdditionForm):
    """The button beside a piece of advice on the results page. All its fields are hidden."""

    raters = forms.IntegerField(min_value=0, max_value=MAX_RATERS)
    items_each = forms.IntegerField(min_value=0, max_value=MAX_ITEMS)
    items = forms.IntegerField(min_value=0, max_value=MAX_ITEMS)
    panel = forms.CharField(max_length=50, required=False, strip=False)
    group = forms.CharField(max_length=50, required=False, strip=False)

    def wanted(self) -> More:
        data = self.cleaned_data
        # A crowd's places are filled through its shared link, so only other panels get personal ones.
        is_crowd = self.study.pool.enrolments.filter(panel=data["panel"], label="").exists()
        return More(
            items=data["items"],
            raters=data["raters"],
            names=() if is_crowd else new_rater_names(self.study, data["raters"]),
            items_each=data["items_each"] if data["raters"] else 0,
            panel=data["panel"],
            group=data["group"],
            advised=True,
        )


class DropForm(Form):
    number = forms.IntegerField(
        label="Item number",
        min_value=1,
        max_value=10**9,
        widget=forms.TextInput({"inputmode": "numeric"}),
        help_text="As in the raw ratings.",
    )
    reason = forms.CharField(label="Reason", max_length=200, help_text="The methods text quotes it.")


class HandBackForm(Form):
    number = forms.IntegerField(min_value=1, max_value=10**9)
    note = forms.CharField(label="Note", max_length=500, required=False)
