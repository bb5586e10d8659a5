"""Forms for inviting raters, and for what they send."""

from django import forms
from django.utils.translation import gettext_lazy

from annotate.forms.base import Form, file_field, lines, text_area

MAX_NAME = 200


def names_in(text: str) -> list[str]:
    names = lines(text)
    if any(len(name) > MAX_NAME for name in names):
        raise forms.ValidationError(f"Give one name a line, of at most {MAX_NAME} characters.")
    if len(names) == 1 and set(names[0]) & set(",;"):
        raise forms.ValidationError("Give one name a line. If that is one person, leave out the comma.")
    return names


class InviteForm(Form):
    names = text_area(
        "Names",
        3,
        10_000,
        help_text="One a line, for your eyes only. Invite a writer by pseudonym: they skip their own work.",
    )
    panel = forms.CharField(
        max_length=50,
        required=False,
        help_text="Such as expert. Panels are reported apart. They share the screens to rate, unless you "
        "add a panel under Add more.",
    )
    first_come = forms.BooleanField(
        label="Let each rate as much as is free",
        required=False,
        help_text="Otherwise the screens are divided evenly among the raters.",
    )
    more = ("panel", "first_come")

    def clean_names(self) -> list[str]:
        return names_in(self.cleaned_data["names"])


class SpreadsheetForm(Form):
    file = file_field(gettext_lazy("Your filled-in spreadsheet"), accept=".xlsx")
