"""Forms that import, edit and add to a campaign."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from annotate.actions.campaign_edits import More
from annotate.designs.campaign_plan import MAX_WRITERS_PER_ARTICLE, CampaignPlan
from annotate.designs.own_requests import OwnRequests
from annotate.errors import Refused
from annotate.formats.campaign_file import MAX_CHARACTERS
from annotate.formats.files import read_lines, readable
from annotate.forms.base import Form, count_field, file_field, seed_field
from annotate.forms.writing import CampaignForm
from annotate.models import Campaign, Corpus, Task, TopicSet
from annotate.queries.campaigns import (
    live_tasks,
    plan_from_file,
    topic_set_of,
    version_of,
)
from annotate.queries.policies import offered_policies, stored_policy
from ctrlsum.stats.wording import count

KEEP = "keep"


class CampaignFileForm(Form):
    file = file_field("Design file", "A .toml file, as a campaign’s page gives it.", accept=".toml")

    def plan(self, corpus: Corpus) -> CampaignPlan:
        # A character takes up to four bytes.
        if self.cleaned_data["file"].size > 4 * MAX_CHARACTERS:
            raise Refused("This is too large to be a design file.")
        with self.saved() as path, readable(path):
            return plan_from_file(corpus, "".join(read_lines(path)), path.name)


class ChangeForm(Form):
    """It carries the version of the campaign that its page showed. Drawn again, it has the present one."""

    seen = forms.CharField(required=False, max_length=16, widget=forms.HiddenInput)

    def __init__(self, *args: Any, campaign: Campaign, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.version_seen = self.data.get("seen", "")
        self.initial = {**self.initial, "seen": version_of(campaign)}
        if self.is_bound:
            self.data["seen"] = self.initial["seen"]  # type: ignore[index]


class ReplaceDesignForm(ChangeForm, CampaignFileForm):
    """A design file that takes the place of a draft's whole design."""


class DraftCampaignForm(ChangeForm, CampaignForm):
    def __init__(self, *args: Any, campaign: Campaign, **kwargs: Any) -> None:
        corpus, pool = campaign.corpus, campaign.pool
        initial = {
            "name": campaign.name,
            "instructions": campaign.instructions,
            "writers_per_article": pool.answers_per_unit,
            "tasks_per_writer": pool.units_per_person,
            "lease_minutes": pool.lease_minutes,
            "summaries_per_article": campaign.summaries_per_article,
            "forbid_pasting": campaign.forbid_pasting,
            "record_growth": campaign.record_growth,
            **asdict(campaign.summary_length),
        }
        if campaign.requests and campaign.requests.aspects:
            initial["aspects"] = "\n".join(campaign.requests.aspects)
        policies = offered_policies(corpus)
        super().__init__(
            *args, campaign=campaign, corpus=corpus, policies=policies, initial=initial, **kwargs
        )
        self.campaign = campaign
        del self.fields["draft"]
        articles = count(live_tasks(campaign).values("article").distinct().count(), "article")
        for name, label in (
            ("source", f"As they are: {articles}"),
            ("policy", f"As it is: the {campaign.policy['name']} policy"),
        ):
            self.fields[name].choices = [(KEEP, label), *self.fields[name].choices]  # type: ignore[attr-defined]
        self.fields[
            "source"
        ].help_text = "Another choice draws again, with the topics as they are worded now."
        self.fields["only_new"].label = "In a new draw, leave out the articles of other campaigns"

    def _own_requests(self, source: str, aspects: Sequence[str], kind: str | None) -> OwnRequests | None:
        return self.campaign.requests if source == KEEP else super()._own_requests(source, aspects, kind)

    def clean_policy(self) -> Any:
        if self.cleaned_data["policy"] != KEEP:
            return super().clean_policy()
        try:
            return stored_policy(self.campaign.policy)
        except Refused as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> dict[str, Any]:
        self.cleaned_data.pop("seen", None)
        if self.keeps_tasks and (self.cleaned_data.get("articles") or self.cleaned_data.get("seed")):
            self.add_error(
                "source", "A number of articles or a seed needs a new draw. Choose what to draw from."
            )
        elif self.keeps_tasks and self.cleaned_data.get("summaries_per_article") not in (
            None,
            self.campaign.summaries_per_article,
        ):
            self.add_error(
                "source", "Another number of summaries needs a new draw. Choose what to draw from."
            )
        return super().clean()

    @property
    def keeps_tasks(self) -> bool:
        return self.data.get("source") == KEEP


class MoreWritingForm(ChangeForm):
    articles = count_field("More articles", None, 10**6, "Drawn at random, from the same topic model.")
    writers = count_field("More writers for each article", None, MAX_WRITERS_PER_ARTICLE - 1)
    source = forms.ChoiceField(label="Take the articles from")
    only_new = forms.BooleanField(
        label="Leave out the articles of other campaigns", initial=True, required=False
    )
    seed = seed_field()
    more = ("source", "only_new", "seed")

    def __init__(self, *args: Any, campaign: Campaign, **kwargs: Any) -> None:
        super().__init__(*args, campaign=campaign, **kwargs)
        sources = [("selection", "The model’s selection under Topics")]
        if campaign.requests:
            sources = [("selection", f"As before: {campaign.requests}")]
            self.fields["articles"].help_text = "Drawn at random, with the same kind of request."
        topic_set = topic_set_of(campaign)
        if topic_set and topic_set.origin == TopicSet.Origin.SEEDED:
            imported = Task.objects.filter(article__corpus=campaign.corpus_id, campaign=None)
            if imported.filter(article__tasks__campaign=campaign).exists():
                sources.insert(0, ("imported", "The topic pairs of the imported file"))
        self.fields["source"].choices = sources  # type: ignore[attr-defined]

    def wanted(self) -> More:
        data = self.cleaned_data
        return More(
            articles=data["articles"] or 0,
            writers=data["writers"] or 0,
            imported_pairs=data["source"] == "imported",
            only_new=data["only_new"],
            seed=data["seed"],
        )


class DropForm(Form):
    reason = forms.CharField(label="Why", max_length=200)


class ChatChoiceForm(Form):
    model = forms.ChoiceField(label="Chat model")

    def __init__(self, *args: Any, campaign: Campaign, **kwargs: Any) -> None:
        super().__init__(*args, initial={"model": campaign.chat_name}, **kwargs)
        names = campaign.corpus.project.chat_presets.order_by("pk").values_list("name", flat=True)
        self.fields["model"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        self.has_models = bool(names)
