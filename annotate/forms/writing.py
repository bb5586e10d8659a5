"""Forms for a new campaign, for review and for the check policy."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django import forms

from annotate.designs.campaign_plan import (
    MAX_INSTRUCTIONS,
    MAX_LEASE_MINUTES,
    MAX_LENGTH,
    MAX_SUMMARIES_PER_ARTICLE,
    MAX_WRITERS_PER_ARTICLE,
    CampaignPlan,
    length_of,
)
from annotate.designs.instructions import usual_instructions
from annotate.designs.own_requests import KINDS, OwnRequests
from annotate.errors import Refused
from annotate.forms.aspects import AspectsField
from annotate.forms.base import Form, count_field, seed_field, text_area
from annotate.forms.editing import EditForm
from annotate.forms.summaries import SummariesForm as SummariesForm  # These two were defined here before.
from annotate.forms.summaries import TextField as TextField
from annotate.models import Corpus, Task
from annotate.queries.policies import without_rules
from ctrlsum.checks import MIN_SENTENCES, VERDICTS, Length, Policy, Rule
from ctrlsum.checks.catalogue import CHECK_KINDS

POLICY_NAMES = {"custom": "This corpus's own", "default": "sumlab's default", "paper": "The NEWTS paper's"}
# How the value of a column's choice begins, in the menu of where requests come from.
COLUMN = "column:"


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
    aspects = AspectsField(label="Aspects, one a line", required=False)
    kind = forms.ChoiceField(
        label="What the column holds", required=False, choices=[("", "As its name suggests"), *KINDS.items()]
    )
    summaries_per_article = count_field(
        "Summaries for each article",
        None,
        MAX_SUMMARIES_PER_ARTICLE,
        "From each writer. Empty asks for one on each of the article’s topics or requests.",
    )
    articles = count_field("At most this many articles", None, 10**6, "Drawn at random. Empty takes all.")
    only_new = forms.BooleanField(
        label="Leave out the articles of earlier campaigns", initial=True, required=False
    )
    least = forms.IntegerField(label="At least", initial=MIN_SENTENCES, min_value=1, required=False)
    most = forms.IntegerField(label="At most", min_value=1, required=False)
    unit = forms.ChoiceField(
        label="Counted in", choices=[(unit, unit) for unit in MAX_LENGTH], initial="sentences", required=False
    )
    instructions = text_area(
        "Instructions",
        8,
        MAX_INSTRUCTIONS,
        help_text="Until you edit them, they follow the choices above.",
    )
    switched_off = forms.MultipleChoiceField(
        label="Rules that do not apply",
        widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
        choices=lambda: [(name, name) for name in CHECK_KINDS],
        required=False,
        help_text="They are still scored, but have no say in the verdict.",
    )
    forbid_pasting = forms.BooleanField(
        label="Forbid pasting",
        required=False,
        help_text="It keeps some chatbot text out, but hinders people who dictate in another program.",
    )
    record_growth = forms.BooleanField(
        label="Keep a coarse record of how each text grew, for reviewers",
        initial=True,
        required=False,
        help_text="Writers are told before they start.",
    )
    writers_per_article = count_field("Writers for each article", 1, MAX_WRITERS_PER_ARTICLE)
    tasks_per_writer = count_field("At most this many articles for one writer", None, 10**6)
    lease_minutes = count_field(
        "Minutes before an idle writer's article is offered to others", 60, MAX_LEASE_MINUTES
    )
    seed = seed_field()
    draft = forms.BooleanField(label="Keep it as a draft, to look over and edit first", required=False)
    template_name = "campaigns/form.html"

    def __init__(self, *args: Any, corpus: Corpus, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.corpus = corpus
        if not corpus.campaigns.exists():
            del self.fields["only_new"]
        else:
            taken = corpus.articles.filter(tasks__campaign__isnull=False).distinct().count()
            self.fields["only_new"].help_text = (
                f"They have {taken:,} of the {corpus.articles.count():,} articles. "
                "Untick this to ask something else of those."
            )
        self.own_aspects = tuple(corpus.aspects.values_list("phrase", flat=True))
        self.fields["aspects"].initial = "\n".join(self.own_aspects)
        self.sources = [("selection", "The selection made under Topics")] if corpus.topic_set_id else []
        if Task.objects.filter(article__corpus=corpus, campaign=None).exists():
            self.sources.append(("imported", "The topic pairs of the imported file"))
        if self.own_aspects:
            self.sources.append(("suggested", "Your aspects, on the articles suggested for each"))
        self.sources.append(("aspects", "Aspects that you type here, on every article"))
        self.sources += [(COLUMN + name, f"The requests in the column “{name}”") for name in corpus.columns]
        self.sources.append(("none", "No request: a plain summary of each article"))
        self.fields["source"].choices = self.sources  # type: ignore[attr-defined]
        self.fields["instructions"].initial = lambda: self._worded_for(self._initial_value)
        self.fields["instructions"].widget.attrs["dir"] = "auto"

    def _initial_value(self, name: str) -> Any:
        return self.get_initial_for_field(self.fields[name], name)

    def _typed_value(self, name: str) -> Any:
        try:
            return self.fields[name].clean(self[name].value())
        except forms.ValidationError:
            return None

    def usual_instructions(self) -> str:
        """Those that fit what the form holds now. A field with a mistake counts as empty."""
        return self._worded_for(self._typed_value)

    def _worded_for(self, value: Callable[[str], Any]) -> str:
        least, most = value("least") or 1, value("most")
        length = Length(value("unit") or "sentences", least, most if most and most >= least else None)
        own = self._own_requests(value("source") or self.fields["source"].choices[0][0], (), value("kind"))  # type: ignore[attr-defined]
        return usual_instructions(own, value("summaries_per_article"), length, self.corpus.language)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if data.get("source") == "aspects" and data.get("aspects") == ():
            self.add_error("aspects", "Type at least one aspect, or choose other requests above.")
        if not self.errors.keys() & {"unit", "least", "most"}:
            # A program that sends none of the three gets NEWTS's length.
            least = data["least"] or (1 if data["unit"] else MIN_SENTENCES)
            try:
                data["length"] = length_of(data["unit"] or "sentences", least, data["most"])
            except Refused as error:
                self.add_error("most" if data["most"] else "least", str(error))
        return data

    def plan(self) -> CampaignPlan:
        data = self.cleaned_data
        same = ["name", "articles", "writers_per_article", "tasks_per_writer", "lease_minutes", "seed"]
        same += ["summaries_per_article", "length", "forbid_pasting", "record_growth"]
        # Without the page's script, instructions that nobody has edited still have their first wording.
        is_unedited = data["instructions"] == self._worded_for(self._initial_value)
        return CampaignPlan(
            instructions="" if is_unedited else data["instructions"],
            policy=without_rules(data["policy"], data["switched_off"]),
            imported_pairs=data["source"] == "imported",
            only_new=data.get("only_new", False),
            own_requests=self._own_requests(data["source"], data["aspects"], data["kind"]),
            **{name: data[name] for name in same},
        )

    def _own_requests(self, source: str, aspects: Sequence[str], kind: str | None) -> OwnRequests | None:
        if source == "suggested":
            return OwnRequests("aspects", self.own_aspects, suggested_only=True)
        if source == "aspects":
            return OwnRequests("aspects", aspects)
        if source.startswith(COLUMN):
            return OwnRequests("column", column=source.removeprefix(COLUMN), kind=kind or "")
        return OwnRequests("none") if source == "none" else None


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


def _verdict_field(name: str, outcome: str, initial: str) -> forms.Field:
    """A check that cannot reject is not offered that. In an older policy it has always meant review."""
    meaning: dict[str, str] = {verdict: verdict for verdict in VERDICTS}
    if not CHECK_KINDS[name].can_reject:
        meaning["reject"] = "review"
    field = forms.TypedChoiceField(
        choices=[(verdict, verdict) for verdict in VERDICTS],
        coerce=meaning.get,
        initial=meaning[initial],
        widget=forms.Select({"aria-label": f"{name}: a {outcome} leads to"}),
    )
    field.widget.choices = [(verdict, verdict) for verdict in dict.fromkeys(meaning.values())]
    return field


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
                self.fields[f"{name}_on_{outcome}"] = _verdict_field(
                    name, outcome, getattr(rule, f"on_{outcome}")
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
