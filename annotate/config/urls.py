"""Every route of the site. `page` makes those of researchers, and checks their role."""

from functools import lru_cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.core import signing
from django.urls import URLPattern, path, register_converter
from django.utils.crypto import constant_time_compare

from annotate import models
from annotate.api.routes import api
from annotate.queries.uses import Deletable
from annotate.views import (
    accounts,
    additions,
    aspects,
    campaign_chat,
    campaign_design,
    campaigns,
    chat,
    choices,
    corpora,
    corrections,
    crowd,
    entry,
    evaluation,
    experiments,
    housekeeping,
    imports,
    jobs,
    judges,
    marks,
    playground,
    projects,
    quality,
    rate,
    releases,
    results,
    review,
    rubrics,
    studies,
    systems,
    topics,
    training,
    write,
)
from annotate.views.access import page
from annotate.views.planner import planner
from modelsvc.models import Job

VIEWER, REVIEWER, OWNER = models.Role


class Link:
    """A key that travels with its signature, so that a copy of the database holds no working link."""

    regex = "[0-9a-f]{16}_[A-Za-z0-9_-]{43}"

    def to_python(self, value: str) -> str:
        key = value[:16]
        if not constant_time_compare(value, self.to_url(key)):
            raise ValueError
        return key

    def to_url(self, key: str) -> str:
        return _signed(key, settings.SECRET_KEY)


@lru_cache(10_000)
def _signed(key: str, secret: str) -> str:
    """A rater's page has several links, and each request has one more."""
    return f"{key}_{signing.Signer(key=secret, salt='link').signature(key)}"


class Id:
    """A row's id, with few enough digits for the database to compare it."""

    regex = "[0-9]{1,15}"
    to_python = staticmethod(int)
    to_url = staticmethod(str)


def _deleting(rows: str, name: str, model: type[Deletable]) -> URLPattern:
    return page(f"{rows}/<id:pk>/delete/", housekeeping.deleting(model), name, model, read=OWNER)


register_converter(Link, "link")
register_converter(Id, "id")

# The API checks its own tokens, so its routes need no signed-in user.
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
    path("rate/<link:key>/sent/", corrections.sent, name="sent"),
    path("rate/<link:key>/<id:lease>/correct/", corrections.correct, name="correct"),
    # Accounts, and what belongs to no project
    path("", corpora.home, name="home"),
    path("healthz", jobs.health, name="health"),
    path("status/", jobs.status, name="status"),
    path("endpoints/", chat.endpoints, name="endpoints"),
    path("endpoints/<id:pk>/", chat.endpoint, name="endpoint"),
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("invitation/<str:token>/", accounts.invitation, name="invitation"),
    path("api/", _api),
    # Projects
    page("projects/<id:pk>/", projects.project, "project", models.Project),
    page("projects/<id:pk>/tokens/", projects.tokens, "tokens", models.Project, write=VIEWER),
    page("participants/<id:pk>/erase/", projects.erase, "erase", models.Enrolment),
    page(
        "projects/<id:pk>/erasures/<id:erasure_id>/", projects.erasure, "erasure", models.Project, read=OWNER
    ),
    page("imports/<id:pk>/", imports.upload, "import", models.Import, read=OWNER),
    # Crowds
    page("pools/<id:pk>/crowd/", crowd.overview, "crowd", models.Pool, read=OWNER),
    page("pools/<id:pk>/terms/", crowd.terms, "terms", models.Pool, read=OWNER),
    page("pools/<id:pk>/payments.csv", crowd.payments, "payments", models.Pool, read=OWNER),
    # Articles and topics
    page("corpora/<id:pk>/", corpora.overview, "corpus", models.Corpus),
    page("corpora/<id:pk>/jobs/", jobs.panel, "jobs", models.Corpus),
    page("jobs/<id:pk>/", jobs.change, "job", Job),
    page("corpora/<id:pk>/articles/", corpora.articles, "articles", models.Corpus),
    page("articles/<id:pk>/", corpora.article, "article", models.Article),
    page("corpora/<id:pk>/topics/", topics.models, "topics", models.Corpus),
    page("corpora/<id:pk>/coherence.<slug:extension>", topics.coherence, "coherence", models.Corpus),
    page("topic-models/<id:pk>/", topics.workbench, "topic_set", models.TopicSet),
    page("topic-models/<id:pk>/selection/", topics.preview, "selection", models.TopicSet),
    page("topics/<id:pk>/", topics.edit, "topic", models.Topic),
    page("corpora/<id:pk>/aspects/", aspects.listed, "aspects", models.Corpus),
    page("corpora/<id:pk>/aspects/<id:aspect_id>/", aspects.change, "aspect", models.Corpus),
    # Campaigns and review
    page("corpora/<id:pk>/campaigns/", campaigns.campaigns, "campaigns", models.Corpus),
    page("campaigns/<id:pk>/", campaigns.campaign, "campaign", models.Campaign),
    page("campaigns/<id:pk>/articles/", campaign_design.articles, "campaign_articles", models.Campaign),
    page("campaigns/<id:pk>/design.toml", campaign_design.file, "campaign_file", models.Campaign),
    page("campaigns/<id:pk>/edit/", campaign_design.edit, "edit_campaign", models.Campaign),
    page("campaigns/<id:pk>/chat-model/", campaign_chat.compare, "campaign_chat", models.Campaign),
    page("campaigns/<id:pk>/manage/", housekeeping.campaign, "manage_campaign", models.Campaign),
    page("tasks/<id:pk>/", campaign_design.task, "campaign_task", models.Task),
    page("pools/<id:pk>/", campaigns.set_open, "pool", models.Pool),
    page("writers/<id:pk>/", campaigns.writer, "writer", models.Enrolment, write=REVIEWER),
    page("corpora/<id:pk>/summaries/", review.collected, "summaries", models.Corpus),
    page("corpora/<id:pk>/queue/", review.queue, "queue", models.Corpus),
    page("corpora/<id:pk>/export.<slug:extension>", releases.export, "export", models.Corpus),
    page("summaries/<id:pk>/", review.summary, "summary", models.Summary, write=REVIEWER),
    page("corpora/<id:pk>/checks/", quality.report, "report", models.Corpus),
    page("corpora/<id:pk>/checks/retry/", jobs.retry_checks, "retry_checks", models.Corpus, write=REVIEWER),
    page("corpora/<id:pk>/samples/", quality.samples, "samples", models.Corpus, write=REVIEWER),
    page("corpora/<id:pk>/policy/", quality.policy, "policy", models.Corpus),
    page("corpora/<id:pk>/policy/effect/", quality.effect, "policy_effect", models.Corpus),
    page("spot-checks/<id:pk>/", quality.spot_check, "spot_check", models.SpotCheck),
    # Deleting what nothing uses
    _deleting("corpora", "delete_corpus", models.Corpus),
    _deleting("topic-models", "delete_topic_set", models.TopicSet),
    _deleting("campaigns", "delete_campaign", models.Campaign),
    _deleting("systems", "delete_system", models.System),
    _deleting("trainings", "delete_training", models.Training),
    _deleting("experiments", "delete_experiment", models.Experiment),
    _deleting("studies", "delete_study", models.Study),
    # Releases
    page("corpora/<id:pk>/releases/", releases.releases, "releases", models.Corpus),
    page("releases/<id:pk>/", releases.release, "release", models.Release),
    page("releases/<id:pk>/<str:name>", releases.release_file, "release_file", models.Release),
    # Training, experiments and the playground
    page("corpora/<id:pk>/trainings/", training.trainings, "trainings", models.Corpus),
    page("trainings/<id:pk>/", training.training, "training", models.Training),
    page("trainings/<id:pk>/loss.<slug:extension>", experiments.loss, "loss", models.Training),
    page("experiments/<id:pk>/", experiments.experiment, "experiment", models.Experiment),
    page("experiments/<id:pk>/figures.<slug:extension>", experiments.figures, "figures", models.Experiment),
    page("corpora/<id:pk>/playground/", playground.playground, "playground", models.Corpus, write=REVIEWER),
    page("projects/<id:pk>/entities/", playground.entities, "entities", models.Project, write=REVIEWER),
    page("projects/<id:pk>/playground/", playground.outputs, "play", models.Project, write=REVIEWER),
    # Chat models and judges
    page("corpora/<id:pk>/chat-models/", chat.presets, "chat_presets", models.Corpus),
    page("corpora/<id:pk>/chat-models/<id:preset_id>/", chat.preset, "chat_preset", models.Corpus),
    page("studies/<id:pk>/judges/", judges.judges, "judges", models.Study),
    page("judges/<id:pk>/", judges.judge, "judge", models.Judge),
    page("judges/<id:pk>/answers/", judges.answers, "judge_answers", models.Judge),
    page("judges/<id:pk>/files/<slug:name>.<slug:extension>", judges.file, "judge_file", models.Judge),
    # Systems and studies
    page("corpora/<id:pk>/evaluate/", evaluation.start, "evaluate", models.Corpus),
    page("studies/<id:pk>/links/", evaluation.links, "study_links", models.Study, read=OWNER),
    page("corpora/<id:pk>/raters/", evaluation.raters, "corpus_raters", models.Corpus),
    page("corpora/<id:pk>/results/", evaluation.results, "corpus_results", models.Corpus),
    page("corpora/<id:pk>/systems/", systems.systems, "systems", models.Corpus),
    page("systems/<id:pk>/", systems.system, "system", models.System),
    page("corpora/<id:pk>/studies/", studies.studies, "studies", models.Corpus),
    page("corpora/<id:pk>/studies/new/<slug:key>/", studies.new, "new_study", models.Corpus),
    page("studies/<id:pk>/", studies.study, "study", models.Study),
    page("studies/<id:pk>/design/", rubrics.design, "study_design", models.Study),
    page("studies/<id:pk>/design.toml", rubrics.file, "design_file", models.Study),
    page("studies/<id:pk>/edit/", rubrics.edit, "edit_study", models.Study, read=OWNER),
    page("studies/<id:pk>/exercise/", rubrics.exercise, "exercise", models.Study, read=OWNER),
    page("studies/<id:pk>/right-answers/", rubrics.right_answers, "right_answers", models.Study, read=OWNER),
    page("studies/<id:pk>/preview/", studies.preview, "preview", models.Study),
    page("studies/<id:pk>/more/", additions.more, "study_more", models.Study),
    page("studies/<id:pk>/broken/", additions.broken, "study_broken", models.Study),
    page("studies/<id:pk>/manage/", housekeeping.study, "manage_study", models.Study),
    page("raters/<id:pk>/", studies.rater, "rater", models.Enrolment),
    page("studies/<id:pk>/results/", results.results, "results", models.Study),
    page("studies/<id:pk>/plots/<slug:name>.<slug:extension>", results.figure, "figure", models.Study),
    page("studies/<id:pk>/tables/<slug:name>.<slug:extension>", results.table, "table", models.Study),
    page("studies/<id:pk>/disagreements/", results.disagreements, "disagreements", models.Study),
    page("studies/<id:pk>/marks/", marks.marks, "marks", models.Study),
    page("studies/<id:pk>/ratings.<slug:extension>", results.raw, "ratings", models.Study),
    page("studies/<id:pk>/choices.csv", choices.choices, "choices", models.Study),
    page("studies/<id:pk>/preferences.jsonl", choices.preferences, "preferences", models.Study),
    page("studies/<id:pk>/test-set.jsonl", results.test_set, "test_set", models.Study),
    page("studies/<id:pk>/datasheet.md", results.datasheet, "datasheet", models.Study),
    path("planner/", planner, name="planner"),
    path("planner/power.<slug:extension>", planner, name="power"),
]
handler400 = "annotate.views.refusals.bad_request"
