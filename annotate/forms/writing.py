"""Forms for campaigns, writers and review."""

from collections.abc import Mapping
from typing import Any

from django import forms

from annotate.designs.campaign_plan import (
    INSTRUCTIONS,
    MAX_INSTRUCTIONS,
    MAX_LEASE_MINUTES,
    MAX_WRITERS_PER_ARTICLE,
    CampaignPlan,
)
from annotate.formats.articles import MAX_SUMMARY
from annotate.forms.base import Form, count_field, seed_field, text_area
from annotate.forms.editing import EditForm
from annotate.models import Corpus, Task
from ctrlsum.checks import VERDICTS, Policy, Rule, Typing
from ctrlsum.checks.catalogue import CHECK_KINDS

POLICY_NAMES = {"custom": "This corpus's own", "default": "sumlab's default", "paper": "The NEWTS paper's"}


class PolicyChoiceForm(Form):
    policy = forms.ChoiceField(label="Check policy")

    def __init__(self, *args: Any, policies: Mapping[str, Policy], warning: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.policies = policies
        self.fields["policy"].choices = [(key, POLICY_NAMES[key]) for key in policies]  # type: ignore[attr-defined]
        self.fields["policy"].help_text = warning

    def clean_policy(self) -> Policy:
        return self.policies[self.cleaned_data["policy"]]


class CampaignForm(PolicyChoiceForm):
    name = forms.CharField(max_length=100, help_text="Writers do not see it.")
    source = forms.ChoiceField(label="Articles and topics")
    articles = count_field("At most this many articles", None, 10**6, "Drawn at random. Empty takes all.")
    only_new = forms.BooleanField(
        label="Leave out the articles of earlier campaigns", initial=True, required=False
    )
    instructions = text_area("Instructions", 8, MAX_INSTRUCTIONS, initial=INSTRUCTIONS)
    writers_per_article = count_field("Writers for each article", 1, MAX_WRITERS_PER_ARTICLE)
    tasks_per_writer = count_field("At most this many articles for one writer", None, 10**6)
    lease_minutes = count_field(
        "Minutes before an idle writer's article is offered to others", 60, MAX_LEASE_MINUTES
    )
    seed = seed_field()
    draft = forms.BooleanField(label="Keep it as a draft, to look over and edit first", required=False)
    field_order = ["name", "source", "only_new", "articles", "policy"]
    more = ("writers_per_article", "tasks_per_writer", "lease_minutes", "seed")

    def __init__(self, *args: Any, corpus: Corpus, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not corpus.campaigns.exists():
            del self.fields["only_new"]
        self.sources = [("selection", "The selection made under Topics")] if corpus.topic_set_id else []
        if Task.objects.filter(article__corpus=corpus, campaign=None).exists():
            self.sources.append(("imported", "The topic pairs of the imported file"))
        self.fields["source"].choices = self.sources  # type: ignore[attr-defined]

    def plan(self) -> CampaignPlan:
        data = {name: value for name, value in self.cleaned_data.items() if name != "draft"}
        return CampaignPlan(imported_pairs=data.pop("source") == "imported", **data)


class TextField(forms.CharField):
    """A summary, with the spaces around it kept."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_SUMMARY, strip=False, **options)


class SummariesForm(Form):
    summary1 = TextField()
    summary2 = TextField()

    @property
    def texts(self) -> tuple[str, str]:
        return self.cleaned_data["summary1"], self.cleaned_data["summary2"]

    def typing(self, which: int) -> Typing | None:
        """What the page's script counted. It is only a hint, so a missing or odd value is no error."""
        counts = self.data.get(f"typing{which}", "").split(",")
        if len(counts) != 3 or not all(count.isdecimal() and len(count) < 9 for count in counts):
            return None
        return Typing(*map(int, counts))


class NoteForm(Form):
    note = forms.CharField(max_length=2000, required=False)


class SpotCheckForm(Form):
    confidence = forms.TypedChoiceField(
        choices=[(0.9, "90%"), (0.95, "95%"), (0.99, "99%")], coerce=float, initial=0.95
    )
    margin = count_field("Margin, in percentage points", 10, 50)
    seed = seed_field()
    more = ("seed",)


class PilotForm(Form):
    size = count_field("Summaries", 100, 5000)
    experts = count_field("Experts for each", 2, 20)
    seed = seed_field()
    more = ("seed",)


class PolicyForm(EditForm):
    """Has four fields for each check: its two thresholds, and the verdict that each one leads to."""

    def __init__(self, *args: Any, policy: Policy, stored: Policy | None = None, **kwargs: Any) -> None:
        """The fields start from `policy`. `stored` is the corpus's own, which applying the form replaces."""
        super().__init__(*args, **kwargs)
        self.fields["lda_only"] = forms.BooleanField(
            label="Score topics by their LDA share alone, as the paper did",
            help_text="A preview uses the stored scores, so it cannot show the effect of changing this.",
            initial=policy.lda_only,
            required=False,
        )
        for name in CHECK_KINDS:
            rule = policy.rules.get(name, Rule("review", "reject", None, None))
            for outcome in ("flag", "fail"):
                self.fields[f"{name}_{outcome}_at"] = forms.FloatField(
                    required=False,
                    initial=getattr(rule, f"{outcome}_at"),
                    widget=forms.NumberInput(
                        {"aria-label": f"{name}: {outcome} from", "placeholder": "never"}
                    ),
                )
                self.fields[f"{name}_on_{outcome}"] = forms.ChoiceField(
                    choices=[(verdict, verdict) for verdict in VERDICTS],
                    initial=getattr(rule, f"on_{outcome}"),
                    widget=forms.Select({"aria-label": f"{name}: a {outcome} leads to"}),
                )
        fields = PolicyForm(policy=stored).fields if stored else {}
        self.edits({name: field.initial for name, field in fields.items() if name != "seen"})

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            for name, rule in self.policy().rules.items():
                for part, problem in rule.problems(CHECK_KINDS[name].highest_threshold).items():
                    self.add_error(f"{name}_{part}", problem)
        self.refuse_if_stale()
        return self.cleaned_data

    def rows(self) -> list[tuple[str, str, list[forms.BoundField]]]:
        parts = ("flag_at", "on_flag", "fail_at", "on_fail")
        return [
            (name, check.about, [self[f"{name}_{part}"] for part in parts])
            for name, check in CHECK_KINDS.items()
        ]

    def policy(self) -> Policy:
        """A check that is left with no threshold is ignored."""
        parts = ("on_flag", "on_fail", "flag_at", "fail_at")
        rules, ignored = {}, []
        for name in CHECK_KINDS:
            rule = Rule(*(self.cleaned_data[f"{name}_{part}"] for part in parts))
            if rule.flag_at is None and rule.fail_at is None:
                ignored.append(name)
            else:
                rules[name] = rule
        return Policy("custom", rules, self.cleaned_data["lda_only"], ignored)
