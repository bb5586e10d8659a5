from typing import Any

from django import forms

from annotate.actions.grids import Grid
from annotate.formats.huggingface import LICENCES
from annotate.forms.base import Form, NumbersField, count_field, lines, text_area
from annotate.forms.modelling import SystemsForm
from ctrlsum.training import TOPIC_METHODS


class ReleaseForm(Form):
    licence = forms.ChoiceField(
        choices=[("", "Not chosen yet"), *((key, name) for key, (name, _) in LICENCES.items())],
        required=False,
    )
    with_text = forms.BooleanField(
        label="Include the articles’ text",
        initial=True,
        required=False,
        help_text="Leave it out if you may not republish it. Training needs it.",
    )
    creator = forms.CharField(
        label="Created by", max_length=300, required=False, help_text="Names, with semicolons between them."
    )
    url = forms.CharField(
        label="Where it will be published",
        max_length=280,
        required=False,
        help_text="Such as https://huggingface.co/datasets/you/name. It goes into the Croissant metadata.",
    )


class GridForm(SystemsForm):
    least = 0
    methods = forms.MultipleChoiceField(
        label="Prompts and systems to train",
        widget=forms.CheckboxSelectMultiple,
        choices=list(TOPIC_METHODS.items()),
        initial=["topic_phrases"],
    )
    models = text_area(
        "Models",
        2,
        2000,
        required=False,
        help_text="One a line: any BART, T5 or ProphetNet. Empty takes the preset’s.",
    )
    preset = forms.ChoiceField(
        choices=[("quick", "Quick: t5-small, on a CPU"), ("paper", "Full size: bart-base, on a GPU")]
    )
    sizes = NumbersField(
        1,
        100,
        label="Learning curve over data, in percent",
        required=False,
        help_text="Such as 25, 50, 75, 100.",
    )
    epochs = NumbersField(
        1, 1000, label="Learning curve over epochs", required=False, help_text="Such as 1, 2, 3."
    )
    tune = forms.BooleanField(
        label="Choose epochs and beam by 3-fold cross-validation",
        required=False,
        help_text="From 1, 2 or 3 epochs and 1, 2 or 4 beams. It takes about seven times as long.",
    )
    articles = count_field("At most this many test articles", 300, 20_000)
    settings = text_area(
        "Other settings", 3, 2000, required=False, help_text="One a line, such as rate=0.0001."
    )
    field_order = ["methods", "models", "preset", "systems"]
    more = ("others", "sizes", "epochs", "tune", "articles", "settings")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["systems"].label = "Compare with, besides lead-3"

    def grid(self) -> Grid:
        data = dict(self.cleaned_data)
        tuning = []
        if data.pop("tune"):
            tuning.append("try_beams=1,2,4")
            if not data["epochs"]:
                tuning.append("try_epochs=1,2,3")
        data.update(models=lines(data["models"]), settings=tuning + lines(data["settings"]))
        return Grid(**data)
