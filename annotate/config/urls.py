from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.urls import path, register_converter
from django.utils.crypto import constant_time_compare
from django.utils.module_loading import import_string

from annotate import models as m
from annotate.api.routes import api
from annotate.views import accounts, corpora, entry, jobs, rate, write
from annotate.views.access import page
from modelsvc.models import Job

VIEWER, REVIEWER, OWNER = m.Role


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


def planner(request: HttpRequest, **kwargs: Any) -> HttpResponse:
    """Imported at first use, as a `page` is."""
    return import_string("annotate.views.planner.planner")(request, **kwargs)


register_converter(Link, "link")
register_converter(Id, "id")

# A token takes the place of signing in.
_api = api.urls
for _route in _api[0]:
    login_not_required(vars(_route)["callback"])

urlpatterns = [
    # Participants come first, since routes are tried in order.
    path("join/<link:key>/", entry.join, name="join"),
    path("write/<link:key>/", write.next_task, name="write"),
    path("write/<link:key>/<id:lease>/", write.task, name="task"),
    path("write/<link:key>/<id:lease>/draft/", write.draft, name="task_draft"),
    path("rate/<link:key>/", rate.next_screen, name="rate"),
    path("rate/<link:key>/practice/<id:step>/", rate.practice, name="practice"),
    path("rate/<link:key>/spreadsheet/", rate.spreadsheet, name="spreadsheet"),
    path("rate/<link:key>/<id:lease>/", rate.answer, name="answer"),
    path("rate/<link:key>/<id:lease>/draft/", rate.draft, name="answer_draft"),
    # Accounts, and what belongs to no project
    path("", corpora.home, name="home"),
    path("healthz", jobs.health, name="health"),
    path("status/", jobs.status, name="status"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("invitation/<str:token>/", accounts.invitation, name="invitation"),
    path("api/", _api),
    # Projects
    page("projects/<id:pk>/", "projects.project", "project", m.Project),
    page("projects/<id:pk>/tokens/", "projects.tokens", "tokens", m.Project, write=VIEWER),
    page("participants/<id:pk>/erase/", "projects.erase", "erase", m.Enrolment),
    page("imports/<id:pk>/", "imports.upload", "import", m.Import, read=OWNER),
    # Crowds
    page("pools/<id:pk>/crowd/", "crowd.overview", "crowd", m.Pool, read=OWNER),
    page("pools/<id:pk>/terms/", "crowd.terms", "terms", m.Pool, read=OWNER),
    page("pools/<id:pk>/payments.csv", "crowd.payments", "payments", m.Pool, read=OWNER),
    # Articles and topics
    page("corpora/<id:pk>/", "corpora.overview", "corpus", m.Corpus),
    page("corpora/<id:pk>/jobs/", "jobs.panel", "jobs", m.Corpus),
    page("jobs/<id:pk>/", "jobs.change", "job", Job),
    page("corpora/<id:pk>/articles/", "corpora.articles", "articles", m.Corpus),
    page("articles/<id:pk>/", "corpora.article", "article", m.Article),
    page("corpora/<id:pk>/topics/", "topics.models", "topics", m.Corpus),
    page("corpora/<id:pk>/coherence.<slug:extension>", "topics.coherence", "coherence", m.Corpus),
    page("topic-models/<id:pk>/", "topics.workbench", "topic_set", m.TopicSet),
    page("topic-models/<id:pk>/selection/", "topics.preview", "selection", m.TopicSet),
    page("topics/<id:pk>/", "topics.edit", "topic", m.Topic),
    # Campaigns and review
    page("corpora/<id:pk>/campaigns/", "campaigns.campaigns", "campaigns", m.Corpus),
    page("campaigns/<id:pk>/", "campaigns.campaign", "campaign", m.Campaign),
    page("pools/<id:pk>/", "campaigns.set_open", "pool", m.Pool),
    page("writers/<id:pk>/", "campaigns.writer", "writer", m.Enrolment, write=REVIEWER),
    page("corpora/<id:pk>/summaries/", "review.collected", "summaries", m.Corpus),
    page("corpora/<id:pk>/queue/", "review.queue", "queue", m.Corpus),
    page("corpora/<id:pk>/export.<slug:extension>", "releases.export", "export", m.Corpus),
    page("summaries/<id:pk>/", "review.summary", "summary", m.Summary, write=REVIEWER),
    page("corpora/<id:pk>/checks/", "quality.report", "report", m.Corpus),
    page("corpora/<id:pk>/checks/retry/", "jobs.retry_checks", "retry_checks", m.Corpus, write=REVIEWER),
    page("corpora/<id:pk>/samples/", "quality.samples", "samples", m.Corpus, write=REVIEWER),
    page("corpora/<id:pk>/policy/", "quality.policy", "policy", m.Corpus),
    page("spot-checks/<id:pk>/", "quality.spot_check", "spot_check", m.SpotCheck),
    # Releases
    page("corpora/<id:pk>/releases/", "releases.releases", "releases", m.Corpus),
    page("releases/<id:pk>/", "releases.release", "release", m.Release),
    page("releases/<id:pk>/<str:name>", "releases.release_file", "release_file", m.Release),
    # Training, experiments and the playground
    page("corpora/<id:pk>/trainings/", "training.trainings", "trainings", m.Corpus),
    page("trainings/<id:pk>/", "training.training", "training", m.Training),
    page("trainings/<id:pk>/loss.<slug:extension>", "experiments.loss", "loss", m.Training),
    page("experiments/<id:pk>/", "experiments.experiment", "experiment", m.Experiment),
    page("experiments/<id:pk>/figures.<slug:extension>", "experiments.figures", "figures", m.Experiment),
    page("corpora/<id:pk>/playground/", "playground.playground", "playground", m.Corpus, write=REVIEWER),
    page("projects/<id:pk>/entities/", "playground.entities", "entities", m.Project, write=REVIEWER),
    page("projects/<id:pk>/playground/", "playground.outputs", "play", m.Project, write=REVIEWER),
    # Systems and studies
    page("corpora/<id:pk>/systems/", "systems.systems", "systems", m.Corpus),
    page("systems/<id:pk>/", "systems.system", "system", m.System),
    page("corpora/<id:pk>/studies/", "studies.studies", "studies", m.Corpus),
    page("corpora/<id:pk>/studies/new/<slug:key>/", "studies.new", "new_study", m.Corpus),
    page("studies/<id:pk>/", "studies.study", "study", m.Study),
    page("studies/<id:pk>/preview/", "studies.preview", "preview", m.Study),
    page("raters/<id:pk>/", "studies.rater", "rater", m.Enrolment),
    page("studies/<id:pk>/results/", "results.results", "results", m.Study),
    page("studies/<id:pk>/plots/<slug:name>.<slug:extension>", "results.figure", "figure", m.Study),
    page("studies/<id:pk>/tables/<slug:name>.<slug:extension>", "results.table", "table", m.Study),
    page("studies/<id:pk>/disagreements/", "results.disagreements", "disagreements", m.Study),
    page("studies/<id:pk>/ratings.<slug:extension>", "results.raw", "ratings", m.Study),
    page("studies/<id:pk>/test-set.jsonl", "results.test_set", "test_set", m.Study),
    page("studies/<id:pk>/datasheet.md", "results.datasheet", "datasheet", m.Study),
    path("planner/", planner, name="planner"),
    path("planner/power.<slug:extension>", planner, name="power"),
]
