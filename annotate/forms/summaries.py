"""The form on which a writer sends their summaries."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.utils.translation import gettext

from annotate.formats.articles import MAX_SUMMARY
from annotate.formats.typing_notes import read_note
from annotate.forms.base import Form
from annotate.queries.live_hints import far_too_long
from ctrlsum.checks import Length, Typing


class TextField(forms.CharField):
    """A summary, with the spaces around it kept."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_SUMMARY, strip=False, **options)


class SummariesForm(Form):
    """`may_decline` has the numbers of the boxes whose request the article might not cover."""

    def __init__(
        self,
        *args: Any,
        count: int = 2,
        may_decline: Collection[int] = (),
        length: Length | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.length = length or Length()
        self.numbers = range(1, count + 1)
        self.declined = [which for which in may_decline if self.data.get(f"declined{which}")]
        for which in self.numbers:
            field = self.fields[f"summary{which}"] = TextField(required=which not in self.declined)
            if which in may_decline:
                missing = gettext("Write a summary, or say that the article does not cover this.")
                field.error_messages["required"] = missing

    def clean(self) -> dict[str, Any]:
        for name, text in list(self.cleaned_data.items()):
            if name.startswith("summary") and (problem := far_too_long(text, self.length)):
                self.add_error(name, problem)
        return self.cleaned_data

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(self.cleaned_data[f"summary{which}"] for which in self.numbers)

    def typing(self, which: int) -> Typing | None:
        """What the page's script counted."""
        return read_note(self.data.get(f"typing{which}", ""))
