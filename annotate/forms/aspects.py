"""Forms for a corpus's aspects and its language."""

from typing import Any

from django import forms

from annotate.designs.own_requests import MAX_ASPECT, MAX_ASPECTS, aspects_in
from annotate.errors import Refused
from annotate.forms.base import Form
from annotate.models.corpus import SEVERAL_LANGUAGES
from ctrlsum.text import LANGUAGES


class AspectsField(forms.CharField):
    """A box with one aspect on each line."""

    def __init__(self, **options: Any) -> None:
        widget = forms.Textarea({"rows": 4, "placeholder": "geography\nrescue efforts", "dir": "auto"})
        super().__init__(max_length=MAX_ASPECTS * (MAX_ASPECT + 1), widget=widget, **options)

    def clean(self, value: Any) -> tuple[str, ...]:
        text = super().clean(value)
        try:
            return aspects_in(text.splitlines()) if text else ()
        except Refused as error:
            raise forms.ValidationError(str(error)) from error


class AspectsForm(Form):
    aspects = AspectsField(
        label="Aspects, one a line",
        help_text="Writers see these words. You can add examples, as in “penalty: jailed, fined”.",
    )


class BarForm(Form):
    bar = forms.FloatField(min_value=0, max_value=1)


class LanguageForm(Form):
    language = forms.ChoiceField(
        choices=lambda: [("", "Not known yet"), *LANGUAGES.items(), (SEVERAL_LANGUAGES, "Several languages")]
    )
