from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from annotate.designs.quiz import parse_quiz
from annotate.formats.prolific import REJECTIONS
from annotate.forms.base import Form, count_field, file_field, text_area
from annotate.forms.editing import EditForm
from annotate.languages.wording import gettext_noop
from annotate.queries.crowd import FROZEN

_CONSENT_PARAGRAPHS = (
    gettext_noop("This is a research study. Taking part is your choice, and you may stop at any time."),
    gettext_noop(
        "We keep your answers and the time that you take. They may be published under a pseudonym, and used "
        "to train and test computer systems. To have them erased, send the researcher the pseudonym on your "
        "last page."
    ),
)
CONSENT = "\n\n".join(_CONSENT_PARAGRAPHS)


def shown_consent(consent: str) -> str:
    """A consent text with our own paragraphs translated. Those that the researcher wrote or edited stay."""
    lines = consent.splitlines()
    return "\n".join(gettext(line) if line in _CONSENT_PARAGRAPHS else line for line in lines)


class MoneyField(forms.DecimalField):
    """Typed in pounds or dollars, and kept in pence or cents."""

    def __init__(self, label: str, initial: int, help_text: str = "") -> None:
        super().__init__(
            label=label, initial=initial, help_text=help_text, min_value=0, max_value=1000, decimal_places=2
        )

    def prepare_value(self, value: Any) -> Any:
        return f"{Decimal(value) / 100:.2f}" if isinstance(value, int) else value

    def clean(self, value: Any) -> int:
        return int(super().clean(self.prepare_value(value)) * 100)


def _id_field(label: str, help_text: str) -> forms.RegexField:
    return forms.RegexField(
        r"^[A-Za-z0-9]+$", label=label, help_text=help_text, max_length=64, strip=True, required=False
    )


class RecruitForm(EditForm):
    prolific_study = _id_field(
        "Prolific study id", "Leave these three empty for a plain link, where each person gets a code."
    )
    prolific_code = _id_field("Prolific completion code", "")
    token = forms.RegexField(
        r"^[!-~]+$",
        label="Prolific API token",
        help_text="Kept encrypted, for the whole project. Empty keeps the present one. "
        "Saving checks the token, study, code, currency and reward with Prolific.",
        max_length=500,
        strip=True,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "off"}),
    )
    cap = count_field("Tasks for each person", 5, 10_000)
    currency = forms.ChoiceField(
        choices=[("", "Choose one"), *((each, each) for each in ("USD", "GBP", "EUR"))],
        help_text="On Prolific, the study’s currency, in which it also pays bonuses.",
    )
    reward = MoneyField("Reward for finishing", 0, "On Prolific, the study’s reward.")
    per_task = MoneyField("Pay for each task", 0, "On top of that, as a bonus.")
    floor = MoneyField("Least hourly wage", 1200)
    consent = text_area(
        "Consent", 6, 10_000, initial=CONSENT, help_text="Add who you are, and how to reach you."
    )
    good_example = text_area("A good example, and why", 3, 10_000, required=False)
    bad_example = text_area("A bad example, and why", 3, 10_000, required=False)
    qualification = text_area(
        "Qualification questions",
        4,
        20_000,
        required=False,
        help_text="Each question has its options below it, * before the right one, and then a blank line.",
    )

    def __init__(self, *args: Any, frozen: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in (*FROZEN, "cap"):
            self.fields[name].disabled = frozen
        if self.initial.get("prolific_study"):  # It can be corrected to the one that Prolific pays in.
            self.fields["currency"].disabled = False
        self.edits({name: value for name, value in self.initial.items() if name in self.fields})

    def typed_too_late(self) -> list[str]:
        """The labels of fields that were changed on a page opened before the first person consented."""
        as_typed = RecruitForm(self.data, frozen=False)
        as_typed.is_valid()
        return [
            str(field.label)
            for field in self
            if field.field.disabled
            and field.name in self.data
            and as_typed.cleaned_data.get(field.name) != self.cleaned_data[field.name]
        ]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and bool(data["prolific_study"]) != bool(data["prolific_code"]):
            self.add_error("prolific_code", "Give both the study's id and its completion code, or neither.")
        try:
            parse_quiz(data.get("qualification", ""))
        except ValueError as error:
            self.add_error("qualification", str(error))
        self.refuse_if_stale()
        return data


class ConsentForm(Form):
    agree = forms.BooleanField(label=gettext_lazy("I have read this, and I agree to take part"))

    def __init__(self, *args: Any, qualification: str, version: str = "", **kwargs: Any) -> None:
        """`version` names the terms on the page, so that nobody agrees to terms that they did not see."""
        super().__init__(*args, **kwargs)
        self.version = version
        self.questions = {
            f"q{number}": question for number, question in enumerate(parse_quiz(qualification), 1)
        }
        for name, question in self.questions.items():
            self.fields[name] = forms.TypedChoiceField(
                label=question.text,
                choices=list(enumerate(question.options)),
                coerce=int,
                widget=forms.RadioSelect,
            )
        self.order_fields([*self.questions, "agree"])

    def clean(self) -> None:
        if self.data.get("version", self.version) != self.version:
            self.add_error(
                None, gettext("The terms changed while this page was open. Please read them again.")
            )

    @property
    def qualified(self) -> bool:
        return all(self.cleaned_data[name] == question.right for name, question in self.questions.items())


class RejectForm(Form):
    rejection_category = forms.ChoiceField(
        label="Ground", choices=[(r, r.replace("_", " ").capitalize()) for r in REJECTIONS]
    )
    message = text_area(
        "Message to them", 3, 2000, min_length=100, help_text="Prolific wants 100 characters or more."
    )
    use_required_attribute = False

    def body(self) -> Mapping[str, str]:
        return {"action": "REJECT", **self.cleaned_data}


class ExportForm(Form):
    file = file_field("Prolific’s export file", "Only ids, statuses, codes and times are read.")
