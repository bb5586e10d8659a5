"""Forms for inviting raters, and for what they send."""

from django import forms

from annotate.forms.base import Form, file_field, text_area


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
        help_text="Such as expert. Panels are reported apart, but share the screens to rate.",
    )
    more = ("panel",)

    def clean_names(self) -> list[str]:
        return [line.strip()[:200] for line in self.cleaned_data["names"].splitlines() if line.strip()]


class SpreadsheetForm(Form):
    file = file_field("Your filled-in spreadsheet", accept=".xlsx")
