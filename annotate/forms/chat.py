"""Forms for endpoints, a project's chat models, and a run's cap."""

from collections.abc import Sequence
from typing import Any

from django import forms

from annotate.actions.endpoints import LIMITS, MAX_KEY
from annotate.forms.base import Form, count_field, text_area
from annotate.forms.editing import EditForm
from annotate.models import Allowance, ChatPreset, Endpoint
from annotate.models.chat import ChatSettings
from annotate.queries.chat import Quote, endpoints_for
from annotate.queries.modelling import TASKS
from ctrlsum.chat.calls import MAX_REPLY_TOKENS
from ctrlsum.chat.prompts import MAX_PROMPT, PROMPTS, check_prompt


def _limit(name: str, label: str, help_text: str = "") -> forms.IntegerField:
    low, high = LIMITS[name]
    return count_field(label, getattr(Endpoint(), name), high, help_text, low)


class EndpointForm(Form):
    # The widget never draws its value, so a key is not shown even when the form comes back with errors.
    key = forms.CharField(
        max_length=MAX_KEY,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is kept encrypted, and never shown again. A server of your own may need none.",
    )
    for_everyone = forms.BooleanField(
        label="Let every project use it",
        required=False,
        help_text="Otherwise only the projects that you are in can. Any researcher can start a project.",
    )
    parallel = _limit("parallel", "Calls at once")
    per_minute = _limit("per_minute", "Calls a minute", "0 sets no limit.")
    timeout = _limit("timeout", "Seconds to wait for a reply")
    most_tokens = _limit("most_tokens", "The most tokens for one run")
    more = tuple(LIMITS)


class NewEndpointForm(EndpointForm):
    name = forms.CharField(max_length=50, help_text="One word, such as ollama.")
    url = forms.CharField(
        label="Address",
        max_length=300,
        help_text="Such as http://localhost:11434/v1 or https://api.openai.com/v1.",
    )
    field_order = ["name", "url"]


class ChangeEndpointForm(EndpointForm, EditForm):
    more = ()

    def __init__(self, *args: Any, endpoint: Endpoint, **kwargs: Any) -> None:
        stored = {name: getattr(endpoint, name) for name in (*LIMITS, "for_everyone")}
        super().__init__(*args, initial=stored, **kwargs)
        self.fields["key"].label = "New key"
        self.fields["key"].help_text = "Leave it empty to keep the present one."
        self.edits(stored)

    def clean(self) -> dict[str, Any]:
        self.refuse_if_stale()
        return self.cleaned_data


def _price(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, required=False, min_value=0, max_value=10**6, help_text=help_text)


class ChatPresetForm(EditForm):
    name = forms.CharField(max_length=100, help_text="What menus and tables call it.")
    endpoint = forms.ChoiceField(label="Where it runs", required=False)
    model = forms.CharField(
        max_length=200,
        widget=forms.TextInput({"list": "offered"}),
        help_text="As the endpoint names it, such as llama3:8b. In the worker, an instruct model's hub name.",
    )
    price_in = _price(
        "Price of a million tokens sent", "Optional. With both prices, estimates show the cost."
    )
    price_out = _price("Price of a million tokens received")
    temperature = forms.FloatField(
        initial=0,
        required=False,
        min_value=0,
        max_value=2,
        help_text="Leave it empty for a reasoning model that takes none.",
    )
    max_tokens = count_field(
        "The most tokens in a reply", 400, MAX_REPLY_TOKENS, "A reasoning model needs a few thousand."
    )
    seed = count_field("Seed", 0, 10**9 - 1, "It matters only above temperature 0.", low=0)
    more = ("temperature", "max_tokens", "seed", *(f"prompt_{control}" for control in PROMPTS))

    def __init__(self, *args: Any, preset: ChatPreset, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.endpoints = {each.name: each for each in endpoints_for(preset.project_id)}
        places = [(name, f"At the endpoint {name}") for name in self.endpoints]
        self.fields["endpoint"].initial = next(iter(self.endpoints), "")
        for control, prompt in PROMPTS.items():
            label = f"Prompt: {TASKS[control].lower()}"
            self.fields[f"prompt_{control}"] = text_area(label, 7, MAX_PROMPT, initial=prompt, required=False)
        self.fields["prompt_none"].help_text = (
            "{article} is the article, {value} the request, and {other} a topic to leave out. "
            "An empty box brings back the default."
        )
        if preset.pk:
            settings = preset.settings
            stored = {name: value for name, value in vars(settings).items() if name in self.fields}
            stored |= {f"prompt_{name}": text for name, text in (PROMPTS | settings.prompts).items()}
            self.initial = stored | {"name": preset.name}
            self.edits(self.initial)
            self.more = ()
            if settings.endpoint and settings.endpoint not in self.endpoints:
                gone = (settings.endpoint, f"At the endpoint {settings.endpoint}, which is gone")
                places.insert(0, gone)
        self.fields["endpoint"].choices = [*places, ("", "In the worker, with transformers")]  # type: ignore[attr-defined]
        self.is_edit = bool(preset.pk)

    @property
    def offered(self) -> list[str]:
        return sorted({name for endpoint in self.endpoints.values() for name in endpoint.offered})

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.is_edit:
            self.refuse_if_stale()
        if data.get("endpoint") and data["endpoint"] not in self.endpoints:
            self.add_error(
                "endpoint", "That endpoint is gone, or closed to this project. Choose another place."
            )
        for control in PROMPTS:
            try:
                check_prompt(control, data.get(f"prompt_{control}") or PROMPTS[control])
            except ValueError as error:
                self.add_error(f"prompt_{control}", str(error))
        if not self.errors and (data["price_in"] is None) != (data["price_out"] is None):
            self.add_error("price_out", "Give both prices, or neither.")
        return data

    def settings(self) -> ChatSettings:
        data = self.cleaned_data
        typed = {control: data[f"prompt_{control}"] for control in PROMPTS}
        same = ("model", "endpoint", "temperature", "max_tokens", "seed", "price_in", "price_out")
        return ChatSettings(
            url=self.endpoints[data["endpoint"]].url if data["endpoint"] else "",
            prompts={control: text for control, text in typed.items() if text and text != PROMPTS[control]},
            **{name: data[name] for name in same},
        )


class CapForm(Form):
    cap = count_field(
        "Cap, in tokens", 1, 10**10, "The run stops before a call that could take it past this."
    )

    def __init__(self, *args: Any, allowance: Allowance, quotes: Sequence[Quote], **kwargs: Any) -> None:
        enough = allowance.tokens + sum(quote.estimate.enough for quote in quotes)
        super().__init__(*args, initial={"cap": max(1, enough)}, **kwargs)
        self.allowance, self.quotes = allowance, quotes
        if allowance.cap is None and not any(quote.estimate.calls for quote in quotes):
            self.fields["cap"].widget = forms.HiddenInput()  # Everything has been answered before.
