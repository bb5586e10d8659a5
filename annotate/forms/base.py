import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict

from annotate.errors import Refused

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

TABLE_TYPES = ".csv,.tsv,.txt,.json,.jsonl,.ndjson,.xlsx,.parquet,.gz"


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def with_plain_line_breaks(data: Mapping[str, Any]) -> MultiValueDict[str, Any]:
    """A browser counts a line break as one character but sends two, which would break a length limit."""
    plain: MultiValueDict[str, Any] = MultiValueDict()
    for name, given in data.lists() if isinstance(data, MultiValueDict) else data.items():
        values = given if isinstance(given, list | tuple) else [given]
        plain.setlist(
            name, [each.replace("\r\n", "\n") if isinstance(each, str) else each for each in values]
        )
    return plain


class Form(forms.Form):
    # Fields with defaults that suit most people, folded away under "More options".
    more: tuple[str, ...] = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.data = with_plain_line_breaks(self.data)
        self.auto_id = f"{self.form_name}-%s"
        self.label_suffix = ""

    @classmethod
    def of(cls, request: HttpRequest, **kwargs: Any) -> Self:
        """Build the form, and bind it only if it is the one that was sent. This lets a page hold several."""
        if request.POST.get("form") == cls.__name__:
            return cls(request.POST, request.FILES, **kwargs)
        return cls(**kwargs)

    @property
    def form_name(self) -> str:
        return type(self).__name__

    def problems(self) -> str:
        """Every error as one text, for a form that is not drawn again."""
        problems = [str(error) for error in self.non_field_errors()]
        problems += [f"{field.label}: {error}" for field in self for error in field.errors]
        return " ".join(problems)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        """Show an action's refusal on the form."""
        try:
            yield
        except Refused as error:
            self.add_error(None, str(error))

    @contextmanager
    def saved(self, field: str = "file") -> Iterator[Path]:
        """Save an upload to a temporary file.

        It keeps its name, which gives its format and shows in errors.
        """
        upload = self.cleaned_data[field]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, upload.name.encode()[-200:].decode(errors="ignore"))
            with path.open("wb") as file:
                file.writelines(upload.chunks())
            yield path


def file_field(label: "StrOrPromise", help_text: str = "", accept: str = TABLE_TYPES) -> forms.FileField:
    return forms.FileField(
        label=label, help_text=help_text, max_length=200, widget=forms.FileInput({"accept": accept})
    )


def count_field(
    label: str, initial: int | None, high: int, help_text: str = "", low: int = 1
) -> forms.IntegerField:
    """A whole number. With no initial value it may be left empty."""
    return forms.IntegerField(
        label=label,
        initial=initial,
        min_value=low,
        max_value=high,
        required=initial is not None,
        help_text=help_text,
    )


class NumbersField(forms.CharField):
    """A text box for up to eight whole numbers, which are returned sorted."""

    def __init__(self, low: int, high: int, **options: Any) -> None:
        super().__init__(max_length=40, **options)
        self.low, self.high = low, high

    def clean(self, value: Any) -> list[int]:
        parts = re.findall(r"[^,;%\s]+", super().clean(value))
        in_range = all(part.isdecimal() and self.low <= int(part) <= self.high for part in parts)
        if not in_range or len(parts) > 8 or (self.required and not parts):
            raise forms.ValidationError(f"Give up to eight whole numbers from {self.low} to {self.high}.")
        return sorted(set(map(int, parts)))


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def seed_field() -> forms.IntegerField:
    return count_field("Seed", 0, 2**31 - 1, "The same seed gives the same result.", low=0)


def text_area(label: str, rows: int, limit: int, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=limit, widget=forms.Textarea({"rows": rows}), **options)
