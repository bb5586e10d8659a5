"""Forms that add a model judge to a study."""

from typing import Any

from django import forms

from annotate.actions.judges import MAX_FURTHER_ITEMS
from annotate.designs.rules import MAX_QUESTION
from annotate.forms.base import Form, count_field, file_field
from annotate.models import Study
from annotate.queries.judges import imported_scales
from ctrlsum.stats.wording import in_sentence

USUAL_FURTHER_ITEMS = 300


def _further_items(help_text: str) -> forms.IntegerField:
    return count_field("Further items", USUAL_FURTHER_ITEMS, MAX_FURTHER_ITEMS, help_text, low=0)


class JudgeForm(Form):
    model = forms.ChoiceField(label="Chat model")
    further_items = _further_items(
        "At most this many, drawn as the study’s were. Only the judge rates them, and they are what can save "
        "human ratings."
    )
    name = forms.CharField(max_length=100, required=False, help_text="By default, the model’s.")
    more = ("name",)

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = study.corpus.project.chat_presets.order_by("pk").values_list("name", flat=True)
        self.fields["model"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        self.has_models = bool(names)
        self.criteria = list(imported_scales(study).values()) if study.is_imported else []
        if study.is_imported:
            del self.fields["further_items"]
        for number, criterion in enumerate(self.criteria):
            scale = f"From 1 to {len(criterion.anchors)}" if criterion.anchors else "Yes or no"
            self.fields[f"question_{number}"] = forms.CharField(
                label=f"What to ask for {criterion.name}",
                max_length=MAX_QUESTION,
                required=False,
                initial=f"How is the summary for {in_sentence(criterion.name)}?" if criterion.anchors else "",
                help_text=f"{scale}. Word it as the people were asked, or leave it empty to skip it.",
            )

    def questions(self) -> dict[str, str]:
        return {
            each.name: self.cleaned_data[f"question_{number}"] for number, each in enumerate(self.criteria)
        }


class ImportJudgeForm(Form):
    file = file_field(
        "Its scores", "Columns: item or article_id, system, criterion and score. Optional: judge, reason."
    )
    name = forms.CharField(
        label="The judge’s name", max_length=100, required=False, help_text="Unless the file names it."
    )


class MoreItemsForm(Form):
    further_items = _further_items("It also gets any of the study’s items that it lacks.")
