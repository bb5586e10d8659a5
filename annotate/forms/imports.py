from collections.abc import Sequence
from typing import IO, Any

from django import forms
from django.db.models import QuerySet

from annotate.actions.importer import KINDS, Preview, require_unused_name
from annotate.errors import Refused
from annotate.forms.base import TABLE_TYPES, Form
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
        widget=FilesInput({"accept": TABLE_TYPES + ",.source,.target,.story,.zip"}),
        help_text="CSV, TSV, JSON, xlsx or Parquet; .source with .target; .story files or their zip.",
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
    name = forms.CharField(label="Corpus name", max_length=100)
    project: forms.ModelChoiceField = forms.ModelChoiceField(None, empty_label=None)
    field_order = ["name", "project", "file"]

    def __init__(self, *args: Any, projects: QuerySet[Project], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["project"].queryset = projects  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        if not self.cleaned_data["name"].isprintable():
            raise forms.ValidationError(
                "Use ordinary spaces in the name, and no tabs or invisible characters."
            )
        return self.cleaned_data["name"]

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if "name" in data and "project" in data:
            try:
                require_unused_name(data["project"], data["name"])
            except Refused as error:
                self.add_error("name", str(error))
        return data


class OutputsForm(UploadForm):
    default = "outputs"
    file = FilesField(
        label="A table of outputs",
        widget=FilesInput({"accept": TABLE_TYPES}),
        help_text="Columns: id (the article’s), system and summary. Or a Mechanical Turk batch.",
    )


class RatingsForm(UploadForm):
    default = "ratings"
    file = FilesField(
        label="Ratings",
        widget=FilesInput({"accept": TABLE_TYPES}),
        help_text="Columns: id, system, summary, rater, score. Or SummEval, or a Mechanical Turk batch.",
    )


class MappingForm(Form):
    """A choice of the file's columns for each of ours."""

    def __init__(self, *args: Any, preview: Preview, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.preview, choices = preview, [("", "None"), *((name, name[:60]) for name in preview.names)]
        hidden = ("index", "status", "expert_annotations", "turker_annotations")
        self.columns = [name for name in KINDS[preview.kind].columns if name not in hidden]
        for name in self.columns:
            self.fields[name] = forms.ChoiceField(
                label=name, choices=choices, required=False, initial=preview.found.get(name)
            )
        if "split" in self.columns:
            splits = [
                ("", "By the column, or else a tenth each for test and validation"),
                *((s, f"All {s}") for s in ("train", "validation", "test")),
            ]
            self.fields["all_split"] = forms.ChoiceField(label="Splits", choices=splits, required=False)
        if "system" in self.columns:
            self.fields["all_system"] = forms.CharField(
                label="Or one system’s name", max_length=150, required=False
            )

    def mapping(self) -> tuple[dict[str, str], dict[str, str]]:
        """The columns that were changed, and the values for every row."""
        data = self.cleaned_data
        columns = {
            name: data[name] for name in self.columns if data[name] != self.preview.found.get(name, "")
        }
        return columns, {name[4:]: value for name, value in data.items() if name.startswith("all_") and value}
