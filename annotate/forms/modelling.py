"""Forms for trainings, experiments and the playground."""

from typing import Any

from django import forms

from annotate.actions.experiments import ExperimentPlan
from annotate.designs import MAX_SYSTEMS
from annotate.formats.articles import MAX_ARTICLE
from annotate.formats.requests import MAX_VALUE
from annotate.forms.base import Form, count_field, file_field, lines, seed_field, text_area
from annotate.queries.modelling import MAX_PLAYERS, TASKS, UPLOADED_ONLY, system_choices
from ctrlsum.control import Request
from ctrlsum.systems.names import read_name
from ctrlsum.training import METHODS, PRESETS, TOPIC_METHODS, Recipe


class TrainForm(Form):
    name = forms.CharField(label="Model name", max_length=100)
    method = forms.ChoiceField(choices=[each for each in METHODS.items() if each[0] not in TOPIC_METHODS])
    preset = forms.ChoiceField(
        choices=[("quick", "Quick: half an hour on two new cores"), ("paper", "The paper's: needs a GPU")]
    )
    backbone = forms.CharField(
        max_length=300,
        required=False,
        help_text="Any seq2seq model's hub name or folder, in place of the preset's BART. For a "
        "convolutional model trained from scratch, type convs2s-small, or convs2s if you have a GPU.",
    )
    scratch = forms.BooleanField(label="Start from random weights", required=False)
    settings = text_area(
        "Other settings", 3, 2000, required=False, help_text="One a line, such as steps=500."
    )
    more = ("backbone", "scratch", "settings")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            chosen = [f"method={data['method']}", f"pretrained={not data['scratch']}"]
            if data["backbone"]:
                chosen.append(f"backbone={data['backbone']}")
            try:
                self.recipe: Recipe = PRESETS[data["preset"]].changed(chosen + lines(data["settings"]))
            except ValueError as error:
                self.add_error("settings", str(error))
        return data


class SystemsForm(Form):
    """A choice of systems. Its cleaned `systems` has the ticked ones, followed by the typed ones."""

    least, most = 1, MAX_SYSTEMS
    systems = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, initial=["default"], required=False
    )
    others = text_area(
        "Other systems",
        2,
        2000,
        required=False,
        help_text="One a line: a hub name, such as prompt:openai-community/gpt2, or chat:llama3:8b.",
    )

    def __init__(self, *args: Any, project_id: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["systems"].choices = system_choices(project_id)  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        typed = lines(data.pop("others", ""))
        data["systems"] = list(dict.fromkeys([*data.get("systems", ()), *typed]))
        if not self.least <= len(data["systems"]) <= self.most or any(len(name) > 300 for name in typed):
            raise forms.ValidationError(
                f"Choose {self.least} to {self.most} systems, with names of at most 300 characters."
            )
        for name in typed:
            try:
                read_name(name)
            except ValueError as error:
                raise forms.ValidationError(f"{name}: {error}") from error
        return data


class ExperimentForm(SystemsForm):
    tasks = forms.MultipleChoiceField(
        label="Controls",
        widget=forms.CheckboxSelectMultiple,
        choices=[each for each in TASKS.items() if each[0] not in UPLOADED_ONLY],
        initial=["none", "entity"],
        required=False,
        help_text="An oracle takes its value from the reference, and is marked so.",
    )
    articles = count_field("Articles", 10, 20_000, "Drawn at random.")
    split = forms.ChoiceField(
        label="From",
        choices=[("", "All articles"), ("test", "The test split"), ("validation", "The validation split")],
        required=False,
    )
    file = file_field(
        "Requests of your own",
        "Such as questions. Columns: id or article, control, value. Optional: reference, group.",
    )
    file.required = False
    bertscore = forms.BooleanField(label="Add BERTScore, which is slow on a CPU", required=False)
    faithfulness = forms.BooleanField(
        label="Score faithfulness, which takes a CPU a few seconds for each summary", required=False
    )
    seed = seed_field()
    more = ("others", "file", "bertscore", "seed")

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if not self.errors and not data["tasks"] and not data["file"]:
            self.add_error("tasks", "Choose a control, or upload requests.")
        return data

    def plan(self) -> ExperimentPlan:
        return ExperimentPlan(**{name: value for name, value in self.cleaned_data.items() if name != "file"})


class PlayForm(SystemsForm):
    most = MAX_PLAYERS
    faithfulness = forms.BooleanField(
        label="Mark sentences that may be unsupported", initial=True, required=False
    )
    article = text_area("Article", 14, MAX_ARTICLE)
    control = forms.CharField(max_length=20)
    value = forms.CharField(max_length=MAX_VALUE, required=False)

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if not self.errors:
            try:
                self.request = Request(data["article"].replace("\r\n", "\n"), data["control"], data["value"])
            except ValueError as error:
                raise forms.ValidationError(f"Cannot summarize: {error}") from error
        return data
