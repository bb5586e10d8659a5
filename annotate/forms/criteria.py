"""The rubric editor's criteria. Its kinds and their settings come from the registry."""

from collections.abc import Iterator, Sequence
from typing import Any

from django import forms

from annotate.designs import Criterion, Design, Page, rules
from annotate.designs.kinds import KINDS, QuestionKind
from annotate.designs.kinds.base import Setting
from annotate.errors import Refused
from annotate.forms.base import Form, lines, text_area

# An empty line is passed over, so this stands for a point of a scale that has only its number.
NO_LABEL = "(no label)"
# The editor has room for this many more criteria each time that it is opened.
SPARE = 6


def _setting_field(setting: Setting) -> forms.Field:
    options: dict[str, Any] = {"required": False, "help_text": setting.help_text}
    options["initial"] = _shown(setting.default)
    if isinstance(setting.default, bool):
        return forms.BooleanField(label=setting.label, **options)
    if isinstance(setting.default, tuple):
        return text_area(setting.label, 4, rules.MAX_SETTING_LINES * rules.MAX_LABEL, **options)
    if setting.choices:
        return forms.ChoiceField(label=setting.label, choices=list(setting.choices.items()), **options)
    return forms.CharField(label=setting.label, max_length=rules.MAX_LABEL, **options)


def _shown(value: Any) -> Any:
    return "\n".join(value) if isinstance(value, list | tuple) else value


def _field_name(kind: QuestionKind, setting: Setting) -> str:
    return f"{kind.name}_{setting.name}"


class CriterionForm(Form):
    name = forms.CharField(max_length=rules.MAX_NAME)
    question = forms.CharField(max_length=rules.MAX_QUESTION)
    kind = forms.ChoiceField(
        label="Kind of answer",
        required=False,
        help_text="For yes or no, word the question so that yes is the good answer: the results take it so.",
    )
    anchors = text_area(
        "Scale",
        5,
        10 * rules.MAX_LABEL,
        required=False,
        help_text=(
            f"A label a line, from worst to best: 2 to 10 lines. Type {NO_LABEL} for a point without one."
        ),
    )
    new_screen = forms.BooleanField(label="Start a new screen with this criterion", required=False)
    hide_source = forms.BooleanField(label="Hide the source on its screen", required=False)
    hide_control = forms.BooleanField(label="Hide the request on its screen", required=False)
    # Its name when the page was opened, by which its practice and gold answers follow it.
    was = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(kind.name, kind.label or kind.name) for kind in KINDS.values()]
        if not self["was"].value():
            choices.insert(0, ("", "A scale, or yes or no if it has no labels"))
        self.fields["kind"].choices = choices  # type: ignore[attr-defined]
        for kind in KINDS.values():
            for setting in kind.settings:
                self.fields[_field_name(kind, setting)] = _setting_field(setting)

    def has_changed(self) -> bool:
        """A spare form is in use once something is typed in it. Its settings have values from the start."""
        return any(self[name].value() for name in ("name", "question", "anchors"))

    def fields_by_kind(self) -> Iterator[tuple[list[str], str, list[forms.BoundField]]]:
        """The fields that only some kinds use, each group with those kinds' names and its heading."""
        yield ["", *(kind.name for kind in KINDS.values() if kind.has_anchors)], "", [self["anchors"]]
        for kind in KINDS.values():
            if kind.settings:
                fields = [self[_field_name(kind, setting)] for setting in kind.settings]
                yield [kind.name], kind.label or kind.name, fields

    def clean_anchors(self) -> tuple[str, ...]:
        return tuple("" if line == NO_LABEL else line for line in lines(self.cleaned_data["anchors"]))

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            criterion = self.criterion()
            try:
                rules.check_criterion(criterion)
            except Refused as error:
                self.add_error("anchors" if criterion.kind.has_anchors else "kind", str(error))
        return self.cleaned_data

    def criterion(self) -> Criterion:
        data = self.cleaned_data
        kind = KINDS[data["kind"] or ("ordinal" if data["anchors"] else "binary")]
        settings = {}
        for setting in kind.settings:
            value = data[_field_name(kind, setting)]
            if isinstance(setting.default, tuple):
                value = lines(value)
            elif setting.choices and not value:
                value = setting.default
            settings[setting.name] = value
        anchors = data["anchors"] if kind.has_anchors else ()
        return Criterion(data["name"], data["question"], kind.name, anchors, settings)


class BaseCriteriaFormSet(forms.BaseFormSet):
    def add_fields(self, form: forms.Form, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["ORDER"].label = "Place in the order"
        form.fields["DELETE"].label = "Remove this criterion"

    def pages(self, *, separate: bool, show_source: bool, show_control: bool) -> list[Page]:
        """The arguments are the study's own choices, which a criterion can only narrow."""
        screens: list[list[Any]] = []
        for form in self.ordered_forms:
            if separate or form.cleaned_data["new_screen"] or not screens:
                screens.append([])
            screens[-1].append(form)
        return [
            Page(
                tuple(form.criterion() for form in screen),
                show_source and not any(form.cleaned_data["hide_source"] for form in screen),
                show_control and not any(form.cleaned_data["hide_control"] for form in screen),
            )
            for screen in screens
        ]

    def former_names(self) -> dict[str, str]:
        return {form.cleaned_data["name"]: form.cleaned_data["was"] for form in self.ordered_forms}


CriteriaFormSet: Any = forms.formset_factory(
    CriterionForm,
    BaseCriteriaFormSet,
    min_num=1,
    extra=SPARE,
    max_num=rules.MAX_CRITERIA,
    absolute_max=rules.MAX_CRITERIA,
    can_order=True,
    can_delete=True,
)


def screen_choices(pages: Sequence[Page]) -> dict[str, bool]:
    """The arguments with which `BaseCriteriaFormSet.pages` gives these pages back."""
    return {
        "separate": len(pages) > 1 and all(len(page.criteria) == 1 for page in pages),
        "show_source": not pages or any(page.show_source for page in pages),
        "show_control": not pages or any(page.show_control for page in pages),
    }


def criteria_initial(design: Design) -> list[dict[str, Any]]:
    choices, rows = screen_choices(design.pages), []
    for page in design.pages:
        for criterion in page.criteria:
            starts_screen = criterion is page.criteria[0] and page is not design.pages[0]
            row = {
                "name": criterion.name,
                "was": criterion.name,
                "question": " ".join(criterion.question.split()),
                "kind": criterion.scale,
                "anchors": "\n".join(" ".join(label.split()) or NO_LABEL for label in criterion.anchors),
                "new_screen": starts_screen and not choices["separate"],
                "hide_source": choices["show_source"] and not page.show_source,
                "hide_control": choices["show_control"] and not page.show_control,
            }
            for setting in criterion.kind.settings:
                row[_field_name(criterion.kind, setting)] = _shown(criterion.setting(setting.name))
            rows.append(row)
    return rows
