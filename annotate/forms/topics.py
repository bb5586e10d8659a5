"""Forms for topics."""

from django import forms

from annotate.formats.newts import MAX_WORDING
from annotate.forms.base import Form, NumbersField, count_field, seed_field, text_area


class FitForm(Form):
    counts = NumbersField(
        2,
        1000,
        label="Number of topics",
        help_text="Give several, such as 20, 50, 100, to compare them.",
    )
    seed = seed_field()
    more = ("seed",)


class LoadForm(Form):
    folder = forms.CharField(
        label="Folder on the server",
        max_length=500,
        help_text="Where you saved a gensim LDA model. Its files can run code, so load only your own.",
    )


class TopicForm(Form):
    phrases = text_area("Phrases", 2, MAX_WORDING)
    sentence = text_area("Sentence", 2, MAX_WORDING, required=False)
    seen = forms.JSONField(required=False, max_length=20 * MAX_WORDING)

    def clean_seen(self) -> dict | None:
        seen = self.cleaned_data["seen"]
        return seen if isinstance(seen, dict) else None


class KeepForm(Form):
    percent = count_field("Keep the most coherent, in percent", 20, 100, "NEWTS kept 20% of 250 topics.")


def _threshold(label: str) -> forms.FloatField:
    return forms.FloatField(
        label=label, min_value=0.01, max_value=1, widget=forms.NumberInput({"type": "range", "step": 0.01})
    )


class SelectionForm(Form):
    each = _threshold("Each topic's share is above")
    together = _threshold("Both together are above")
