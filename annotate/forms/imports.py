from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from django import forms
from django.db.models import QuerySet

from annotate.actions.importer import name_from_file, require_unused_name
from annotate.errors import Refused
from annotate.formats.aligned import ENDINGS
from annotate.formats.kinds import KINDS
from annotate.formats.mapped import SEPARATORS
from annotate.formats.previews import Preview
from annotate.formats.records import is_delimited, sheet_names
from annotate.formats.sources import HUB
from annotate.forms.base import TABLE_TYPES, Form, lines, text_area
from annotate.models import Project


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [super(FilesField, self).clean(each) for each in data or ()]


class UploadForm(Form):
    """`default` is what the page takes a table for, until the user says otherwise."""

    default = "articles"
    file = FilesField(
        label="Articles or a NEWTS file",
        required=False,
        widget=FilesInput({"accept": ",".join([TABLE_TYPES, *ENDINGS, ".story", ".zip"])}),
        help_text="A table, a .source with its .target, or .story files or their zip.",
    )
    dataset = forms.CharField(
        label="Or a Hugging Face dataset",
        max_length=200,
        required=False,
        help_text="Such as abisee/cnn_dailymail:3.0.0",
    )
    more = ("dataset",)

    def clean(self) -> dict[str, Any]:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["dataset"]):
            raise forms.ValidationError("Choose a file, or else name a dataset.")
        return self.cleaned_data

    @property
    def uploads(self) -> Sequence[tuple[str, IO[bytes]]]:
        return [(file.name, file) for file in self.cleaned_data["file"]]


class NewCorpusForm(UploadForm):
    name = forms.CharField(
        label="Corpus name",
        max_length=100,
        required=False,
        widget=forms.TextInput({"placeholder": "The file’s name"}),
    )
    project: forms.ModelChoiceField = forms.ModelChoiceField(None, empty_label=None)
    field_order = ["file", "name", "project"]

    def __init__(self, *args: Any, projects: QuerySet[Project], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["project"].queryset = projects  # type: ignore[attr-defined]
        if len(projects) == 1:
            self.fields["project"].initial = projects[0].pk
            self.fields["project"].widget = forms.HiddenInput()

    def clean_name(self) -> str:
        if not self.cleaned_data["name"].isprintable():
            raise forms.ValidationError(
                "Use ordinary spaces in the name, and no tabs or invisible characters."
            )
        return self.cleaned_data["name"]

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if data.get("name") == "" and not self.errors:
            data["name"] = name_from_file(data["file"][0].name if data["file"] else data["dataset"])
        if data.get("name") and "project" in data:
            try:
                require_unused_name(data["project"], data["name"])
            except Refused as error:
                self.add_error("name", str(error))
        return data


class NewEvaluationForm(NewCorpusForm):
    default = "outputs"
    file = FilesField(
        label="One file of outputs",
        required=False,
        widget=FilesInput({"accept": ",".join([TABLE_TYPES, *ENDINGS])}),
        help_text="Columns: article, system and summary, or a column for each system.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["name"].label = "Name"


class OutputsForm(UploadForm):
    default = "outputs"
    file = FilesField(
        label="A table of outputs",
        widget=FilesInput({"accept": ",".join([TABLE_TYPES, *ENDINGS])}),
        help_text="Columns: id (the article’s), system and summary, or a column for each system. "
        "Or a .hypo file with its .source, or a Mechanical Turk batch.",
    )


class RatingsForm(UploadForm):
    default = "ratings"
    file = FilesField(
        label="Ratings",
        widget=FilesInput({"accept": TABLE_TYPES}),
        help_text="Columns: id, system, summary, rater, score, or a column for each criterion. "
        "Or an export of Mechanical Turk, Label Studio or Qualtrics, or SummEval.",
    )


class LayoutForm(Form):
    """Where the table is in its file. It is sent in the address, as the choice of columns depends on it."""

    sheet = forms.ChoiceField(required=False)
    header_row = forms.IntegerField(
        required=False, min_value=1, max_value=10_000, widget=forms.NumberInput({"placeholder": "Find it"})
    )
    encoding = forms.CharField(
        required=False,
        max_length=40,
        widget=forms.TextInput({"placeholder": "Detect it", "list": "encodings"}),
    )
    separator = forms.ChoiceField(
        required=False, choices=[("", "Find it"), *((name, name.capitalize()) for name in SEPARATORS)]
    )

    def __init__(self, *args: Any, path: Path, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if sheets := sheet_names(path):
            choices = [("", "Find it"), *((name, name) for name in sheets)]
            self.fields["sheet"] = forms.ChoiceField(required=False, choices=choices)
            offered = ["sheet", "header_row"]
        elif is_delimited(path):
            offered = ["header_row", "encoding", "separator"]
        else:
            offered = [] if path.suffix == ".parquet" or str(path).startswith(HUB) else ["encoding"]
        self.fields = {name: self.fields[name] for name in offered}

    def overrides(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value} if self.is_valid() else {}


class MappingForm(Form):
    """A choice of the file's columns for each of ours. `preview` is how the file reads untouched."""

    def __init__(self, *args: Any, preview: Preview, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.preview = preview
        self.kind = KINDS[preview.kind]
        names = [(name, name[:60]) for name in preview.names]
        self.columns = [name for name in self.kind.columns if name not in ("index", "score")]
        for name in self.columns:
            # With no one column for it, the reader may still find it, as in several columns side by side.
            nothing = "None" if name in preview.found else "Automatic"
            self.fields[name] = forms.ChoiceField(
                label=name, choices=[("", nothing), *names], required=False, initial=preview.found.get(name)
            )
        if "split" in self.columns:
            splits = [
                ("", "By the column, or else 80, 10 and 10%"),
                *((s, f"All {s}") for s in ("train", "validation", "test")),
            ]
            self.fields["all_split"] = forms.ChoiceField(label="Splits", choices=splits, required=False)
        if "system" in self.columns:
            self.fields["all_system"] = forms.CharField(
                label="Or one system’s name", max_length=150, required=False
            )
        self.tiles = list(self.fields)
        self.ticked = [name for name, is_read in preview.notes.criteria.items() if is_read]
        if self.kind.has_scores:
            offered = [(name, name[:60]) for name in preview.notes.criteria] or names
            self.fields["scores"] = _ticks("Columns of scores", offered, self.ticked)
        self.more = tuple(self._add_rare_fields(names))

    def _add_rare_fields(self, names: list[tuple[str, str]]) -> list[str]:
        rare: dict[str, forms.Field] = {}
        if self.kind.may_be_wide:
            rare["summaries"] = _ticks("Summaries side by side, if each system has a column", names, [])
            rare["systems"] = _ticks("The columns that name their systems, in the same order", names, [])
        rare["ignore"] = _ticks("Columns to ignore", names, [])
        rare["where"] = text_area(
            "Keep only these rows", 2, 2000, required=False, help_text="One condition a line, as status=done."
        )
        if self.kind.has_scores:
            help_text = "One a line, as Good=4, or as Unsure= for a missing score. Tick their column too."
            rare["recode"] = text_area("Words for scores", 3, 5000, required=False, help_text=help_text)
        self.fields.update(rare)
        return list(rare)

    def column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.tiles]

    def rare_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.more]

    def uses_rare_fields(self) -> bool:
        return any(self[name].value() for name in self.more)

    def clean_scores(self) -> list[str]:
        if self.ticked and not self.cleaned_data["scores"]:
            raise forms.ValidationError("Tick at least one column of scores.")
        return self.cleaned_data["scores"]

    def mapping(self) -> tuple[dict[str, Any], dict[str, str]]:
        """The columns that were changed, and the values for every row."""
        data = self.cleaned_data
        columns = {
            name: data[name] for name in self.columns if data[name] != self.preview.found.get(name, "")
        }
        # Numbers for words may turn a column into scores, which must not happen while it is unticked.
        if data.get("scores") and (data["recode"] or set(data["scores"]) != set(self.ticked)):
            columns["score"] = data["scores"]
        for ours, field in (("summary", "summaries"), ("system", "systems")):
            if data.get(field):
                columns[ours] = data[field]
        return columns, {name[4:]: value for name, value in data.items() if name.startswith("all_") and value}

    def overrides(self) -> dict[str, Any]:
        data = self.cleaned_data
        return {
            "ignore": data["ignore"],
            "where": lines(data["where"]),
            "recode": lines(data.get("recode", "")),
        }


def _ticks(label: str, choices: list[tuple[str, str]], ticked: list[str]) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple({"class": "ticks"})
    return forms.MultipleChoiceField(
        label=label, choices=choices, initial=ticked, required=False, widget=widget
    )
