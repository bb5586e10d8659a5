from collections.abc import Callable
from typing import Any

from django.contrib.auth.views import LoginView, LogoutView
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.urls import path, register_converter
from django.utils.crypto import constant_time_compare
from django.utils.module_loading import import_string

from annotate.views import (
    accounts,
    campaigns,
    corpora,
    jobs,
    playground,
    quality,
    rate,
    releases,
    review,
    studies,
    systems,
    topics,
    training,
    write,
)


class Link:
    """A key that travels with its signature, so that a copy of the database holds no working link."""

    regex = "[0-9a-f]{16}_[A-Za-z0-9_-]{43}"

    def to_python(self, value: str) -> str:
        key = value[:16]
        if not constant_time_compare(value, self.to_url(key)):
            raise ValueError
        return key

    def to_url(self, key: str) -> str:
        return f"{key}_{signing.Signer(salt='link').signature(key)}"


class Id:
    """No longer than a database can compare."""

    regex = "[0-9]{1,15}"
    to_python = staticmethod(int)
    to_url = staticmethod(str)


def lazy(name: str) -> Callable[..., HttpResponse]:
    """A view whose module is heavy, so that a process which serves only participants never loads it."""

    def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return import_string(f"annotate.views.{name}")(request, **kwargs)

    return view


register_converter(Link, "link")
register_converter(Id, "id")

urlpatterns = [
    path("", corpora.home, name="home"),
    path("healthz", jobs.health, name="health"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    # Articles and topics
    path("corpora/<id:pk>/", corpora.overview, name="corpus"),
    path("corpora/<id:pk>/jobs/", jobs.panel, name="jobs"),
    path("jobs/<id:pk>/", jobs.change, name="job"),
    path("corpora/<id:pk>/articles/", corpora.articles, name="articles"),
    path("articles/<id:pk>/", corpora.article, name="article"),
    path("corpora/<id:pk>/topics/", topics.models, name="topics"),
    path("corpora/<id:pk>/coherence.<slug:extension>", topics.coherence, name="coherence"),
    path("topic-models/<id:pk>/", topics.workbench, name="topic_set"),
    path("topic-models/<id:pk>/selection/", topics.preview, name="selection"),
    path("topics/<id:pk>/", topics.edit, name="topic"),
    # Campaigns and review
    path("corpora/<id:pk>/campaigns/", campaigns.campaigns, name="campaigns"),
    path("campaigns/<id:pk>/", campaigns.campaign, name="campaign"),
    path("pools/<id:pk>/", campaigns.set_open, name="pool"),
    path("writers/<id:pk>/", campaigns.writer, name="writer"),
    path("corpora/<id:pk>/summaries/", review.collected, name="summaries"),
    path("corpora/<id:pk>/queue/", review.queue, name="queue"),
    path("corpora/<id:pk>/export.<slug:extension>", releases.export, name="export"),
    path("summaries/<id:pk>/", review.summary, name="summary"),
    path("corpora/<id:pk>/checks/", quality.report, name="report"),
    path("corpora/<id:pk>/checks/retry/", jobs.retry_checks, name="retry_checks"),
    path("corpora/<id:pk>/samples/", quality.samples, name="samples"),
    path("corpora/<id:pk>/policy/", quality.policy, name="policy"),
    path("spot-checks/<id:pk>/", quality.spot_check, name="spot_check"),
    # Releases
    path("corpora/<id:pk>/releases/", releases.releases, name="releases"),
    path("releases/<id:pk>/", releases.release, name="release"),
    path("releases/<id:pk>/<str:name>", releases.release_file, name="release_file"),
    # Training, experiments and the playground
    path("corpora/<id:pk>/trainings/", training.trainings, name="trainings"),
    path("trainings/<id:pk>/", training.training, name="training"),
    path("trainings/<id:pk>/loss.<slug:extension>", lazy("experiments.loss"), name="loss"),
    path("experiments/<id:pk>/", lazy("experiments.experiment"), name="experiment"),
    path("experiments/<id:pk>/figures.<slug:extension>", lazy("experiments.figures"), name="figures"),
    path("corpora/<id:pk>/playground/", playground.playground, name="playground"),
    path("playground/entities/", playground.entities, name="entities"),
    path("playground/outputs/", playground.outputs, name="play"),
    # Systems and studies
    path("corpora/<id:pk>/systems/", systems.systems, name="systems"),
    path("systems/<id:pk>/", systems.system, name="system"),
    path("corpora/<id:pk>/studies/", studies.studies, name="studies"),
    path("corpora/<id:pk>/studies/new/<slug:key>/", studies.new, name="new_study"),
    path("studies/<id:pk>/", studies.study, name="study"),
    path("studies/<id:pk>/preview/", studies.preview, name="preview"),
    path("raters/<id:pk>/", studies.rater, name="rater"),
    path("studies/<id:pk>/results/", lazy("results.results"), name="results"),
    path("studies/<id:pk>/plots/<slug:name>.<slug:extension>", lazy("results.figure"), name="figure"),
    path("studies/<id:pk>/tables/<slug:name>.<slug:extension>", lazy("results.table"), name="table"),
    path("studies/<id:pk>/disagreements/", lazy("results.disagreements"), name="disagreements"),
    path("studies/<id:pk>/ratings.<slug:extension>", lazy("results.raw"), name="ratings"),
    path("studies/<id:pk>/test-set.jsonl", lazy("results.test_set"), name="test_set"),
    path("studies/<id:pk>/datasheet.md", lazy("results.datasheet"), name="datasheet"),
    path("planner/", lazy("planner.planner"), name="planner"),
    path("planner/power.<slug:extension>", lazy("planner.planner"), name="power"),
    # Participants
    path("join/<link:key>/", write.join, name="join"),
    path("write/<link:key>/", write.next_task, name="write"),
    path("write/<link:key>/<id:lease>/", write.task, name="task"),
    path("write/<link:key>/<id:lease>/draft/", write.draft, name="task_draft"),
    path("rate/<link:key>/", rate.next_screen, name="rate"),
    path("rate/<link:key>/practice/<id:step>/", rate.practice, name="practice"),
    path("rate/<link:key>/spreadsheet/", rate.spreadsheet, name="spreadsheet"),
    path("rate/<link:key>/<id:lease>/", rate.answer, name="answer"),
    path("rate/<link:key>/<id:lease>/draft/", rate.draft, name="answer_draft"),
]
