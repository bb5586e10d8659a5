"""Forms for designing and planning a study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms

from annotate.designs import MAX_SYSTEMS, PRESETS, Design, rules
from annotate.designs.design import CUSTOM
from annotate.designs.plan import ListedItem, StudyPlan
from annotate.designs.revision import revise
from annotate.errors import Refused
from annotate.formats.design_file import PLAN_FIELDS, read_design_text
from annotate.formats.item_lists import item_list_text, parse_item_list, read_item_table
from annotate.forms.base import Form, count_field, file_field, seed_field, text_area
from annotate.forms.criteria import CriteriaFormSet, criteria_initial, screen_choices
from annotate.forms.criteria import CriterionForm as CriterionForm  # Defined here in release 0.1.
from annotate.forms.editing import EditForm
from annotate.forms.raters import InviteForm as InviteForm  # These two were defined here in release 0.1.
from annotate.forms.raters import SpreadsheetForm as SpreadsheetForm
from annotate.models import Corpus
from annotate.queries.plans import plan_from_file

DESIGNS = PRESETS | {CUSTOM.key: CUSTOM}


class DesignFileForm(Form):
    file = file_field(
        "A design file", "The TOML file from a study's Design tab, or one that you wrote.", ".toml"
    )

    def plan(self, corpus: Corpus) -> StudyPlan:
        with self.saved() as path:
            return plan_from_file(corpus, read_design_text(path), path.name)


class StudyForm(EditForm):
    """The editor, for a new study that starts from `design`, or for a `draft`."""

    name = forms.CharField(max_length=100, help_text="Raters do not see it.")
    systems = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    target = forms.ChoiceField(
        label="The right answer",
        required=False,
        help_text="For a forced choice, the system that should be on topic.",
    )
    items = count_field("Items", 100, 100_000, "Drawn at random from those that every chosen system covers.")
    raters_per_item = count_field("Raters for each item", 3, 50)
    instructions = text_area("Instructions", 4, rules.MAX_INSTRUCTIONS)
    guidelines = text_area(
        "Guidelines",
        6,
        rules.MAX_GUIDELINES,
        required=False,
        help_text="In Markdown, with headings, lists, tables and links. They stay in view while rating.",
    )
    show_source = forms.BooleanField(label="Show the source", required=False)
    show_control = forms.BooleanField(label="Show the entity, topic or question", required=False)
    separate = forms.BooleanField(label="Ask each criterion on a screen of its own", required=False)
    item_list = text_area(
        "Your own list of items",
        4,
        2_000_000,
        required=False,
        help_text=(
            "These are rated in place of a random draw. Give an article's id a line, or paste columns of id, "
            "control and value from a spreadsheet."
        ),
    )
    item_file = file_field("Or upload that list", "A table with an id column, and perhaps control and value.")
    normalise = forms.BooleanField(
        label="Normalise casing and tokenisation",
        required=False,
        help_text="So that raters cannot recognise a system by them. The methods text says so.",
    )
    practice = forms.BooleanField(label="Start with a practice round", initial=True, required=False)
    gold_every = count_field("Screens for each gold item", None, 1000, "Add gold items on the Design tab.")
    check_every = count_field(
        "Screens between hidden checks", 10, 1000, "Repeats and degraded summaries; 0 for none.", low=0
    )
    long_source = count_field("Show the reference in place of articles over", None, 10**6, "In characters.")
    screens_per_rater = count_field("At most this many screens for one rater", None, 10**6)
    seed = seed_field()

    def __init__(
        self,
        *args: Any,
        design: Design,
        systems: Sequence[str],
        draft: StudyPlan | None = None,
        **kwargs: Any,
    ) -> None:
        self.design, self.draft = design, draft
        self.start = draft or StudyPlan(design.name, design)
        # What the researcher must be told once the form has been saved.
        self.notes: list[str] = []
        stored = _as_fields(self.start)
        super().__init__(*args, initial=stored, **kwargs)
        if draft:
            self.edits(stored | {"criteria": criteria_initial(design)})
            self.stored = stored
        self._fit_fields(systems)
        # A program written for release 0.1 sends no criteria with a preset, and gets the preset's own.
        self.has_criteria = not design.pages or "form-TOTAL_FORMS" in self.data
        if self.is_bound and self.has_criteria:
            self.criteria = CriteriaFormSet(self.data)
        else:
            self.criteria = CriteriaFormSet(initial=criteria_initial(design))

    def _fit_fields(self, systems: Sequence[str]) -> None:
        choices = [(system, system) for system in systems]
        self.fields["systems"].choices = choices  # type: ignore[attr-defined]
        self.fields["item_file"].required = False
        self.more = ("item_list", "item_file", "normalise", "practice", "gold_every", "check_every")
        self.more += ("long_source", "screens_per_rater", "seed")
        if not self.design.has_target:
            choices = [("", "None"), *choices]
            self.more += ("target",)
        self.fields["target"].choices = choices  # type: ignore[attr-defined]
        if not self.design.compares_systems:
            self.more += ("systems",)
        if self.start.item_list:
            self.more = self.more[2:]
            self.fields["items"].help_text = "Not used while you have your own list."
        if not self.design.pages:
            del self.fields["practice"]
        if self.draft:
            self.fields["instructions"].required = False

    def clean(self) -> dict[str, Any]:
        if self.has_criteria and not self.criteria.is_valid():
            raise forms.ValidationError("A criterion is incomplete. See the notes beside its fields.")
        if not self.errors:
            with self.refusals():
                self._plan = self._read_plan()
                self._check_systems(self._plan)
        if self.draft and not self.errors:
            self._refuse_a_stale_edit()
        return self.cleaned_data

    def plan(self) -> StudyPlan:
        return self._plan

    def _read_plan(self) -> StudyPlan:
        data, start = self.cleaned_data, self.start
        design = self.design
        if self.has_criteria:
            pages = self.criteria.pages(**{name: data[name] for name in screen_choices(())})
            rules.check_criteria(replace(design, pages=tuple(pages)))
            revision = revise(design, pages, self.criteria.former_names())
            design, self.notes = revision.design, revision.notes
        design = replace(
            design,
            instructions=data["instructions"],
            guidelines=data["guidelines"],
            gold_every=data["gold_every"] or design.gold_every,
            needs_control=design.needs_control and any(page.show_control for page in design.pages),
        )
        rules.check_design(design)
        plan = replace(start, design=design, item_list=self._item_list())
        plan = replace(plan, **{name: data[name] for name in PLAN_FIELDS if name in data})
        if set(plan.systems) == set(start.systems):
            return replace(plan, systems=start.systems)
        if plan.origin:
            # They are no longer the experiment's best systems, so the methods text must not call them that.
            return replace(plan, origin=replace(plan.origin, contenders=0))
        return plan

    def _item_list(self) -> tuple[ListedItem, ...]:
        typed = self.cleaned_data["item_list"]
        if not self.cleaned_data["item_file"]:
            with rules.at("Your own list of items"):
                return parse_item_list(typed)
        if typed and typed != self.initial["item_list"]:
            raise Refused("Either type your list of items or upload it, but not both.")
        with self.saved("item_file") as path:
            return read_item_table(path)

    def _check_systems(self, plan: StudyPlan) -> None:
        design = plan.design
        if not design.compares_systems:
            return
        if not design.min_systems <= len(plan.systems) <= MAX_SYSTEMS:
            self.add_error("systems", f"Choose {design.min_systems} to {MAX_SYSTEMS} systems.")
        elif design.has_target and plan.target not in plan.systems:
            self.add_error("target", "Choose one of the systems ticked above.")

    def _refuse_a_stale_edit(self) -> None:
        self.cleaned_data["systems"] = list(self._plan.systems)
        self.refuse_if_stale()
        if self.is_stale and criteria_initial(self._plan.design) != criteria_initial(self.design):
            now = " ".join(f"{each.name}: {each.question}" for each in self.design.criteria)
            self.add_error(
                None,
                "This draft was changed while your page was open, so nothing was saved. "
                f"Saving again replaces its criteria, which are now these. {now}",
            )


def _as_fields(plan: StudyPlan) -> dict[str, Any]:
    design = plan.design
    return {
        **{name: getattr(plan, name) for name in PLAN_FIELDS},
        **screen_choices(design.pages),
        "systems": list(plan.systems),
        "long_source": plan.long_source or None,
        "item_list": item_list_text(plan.item_list),
        "instructions": design.instructions.strip(),
        "guidelines": design.guidelines.strip(),
        "gold_every": design.gold_every,
    }


class PlannerForm(Form):
    raters = count_field("Raters", 6, 1000)
    items = count_field("Items", 100, 100_000)
    ratings_per_item = count_field("Raters for each item", 3, 50)
    systems = count_field("Systems", 2, MAX_SYSTEMS, low=2)
    difference = forms.FloatField(
        label="Difference to detect, on a 1–5 scale", initial=0.5, min_value=0.01, max_value=4
    )
    seconds_per_screen = count_field("Seconds a screen", 120, 3600)
    hourly_wage = forms.FloatField(label="Hourly wage", initial=12, min_value=0, max_value=10_000)
