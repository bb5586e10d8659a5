"""Django's settings, read from the environment. `docs/deployment.md` lists the variables."""

import os
import secrets
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_dir

from ctrlsum.installation import advice


def _number(name: str, default: int) -> int:
    value = os.environ.get(name, str(default))
    if not value.isdecimal() or not int(value):
        raise ImproperlyConfigured(f"{name} must be a whole number above zero, not {value!r}.")
    return int(value)


def _stored_secret(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


HOME = Path(os.environ.get("SUMLAB_HOME") or user_data_dir("sumlab")).expanduser().resolve()
HOME.mkdir(parents=True, exist_ok=True, mode=0o700)
ARTIFACTS_ROOT = HOME / "artifacts"

IS_POSIX = find_spec("fcntl") is not None
DEBUG = os.environ.get("SUMLAB_DEBUG") == "1"
# Participants' links are signed with this key, so they stop working if it changes.
SECRET_KEY = os.environ.get("SUMLAB_SECRET_KEY") or _stored_secret(HOME / "secret.key")

# The address that participants use, when a proxy or a tunnel stands in front.
PUBLIC_URL = os.environ.get("SUMLAB_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
if PUBLIC_URL:
    _url = urlsplit(PUBLIC_URL)
    if _url.scheme not in ("http", "https") or not _url.hostname or _url.path:
        raise ImproperlyConfigured(f"SUMLAB_URL must look like https://lab.example.org, not {PUBLIC_URL!r}.")
    ALLOWED_HOSTS.append(_url.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _url.scheme == "https"
    if SECURE_SSL_REDIRECT:
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_REDIRECT_EXEMPT = ["^healthz$"]
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

STORAGES: dict[str, dict] = {
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    "artifacts": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": ARTIFACTS_ROOT},
    },
}
if _bucket := os.environ.get("SUMLAB_S3_BUCKET"):
    if not find_spec("storages"):
        raise ImproperlyConfigured("SUMLAB_S3_BUCKET needs the optional extra: pip install '.[s3]'.")
    from botocore.config import Config

    _s3_timeouts = Config(connect_timeout=10, read_timeout=30, retries={"total_max_attempts": 3})
    # The address and the keys come from the usual AWS_* variables.
    STORAGES["artifacts"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "max_memory_size": 2**24, "client_config": _s3_timeouts},
    }

if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    if "postgresql" in DATABASES["default"]["ENGINE"]:
        if not find_spec("psycopg2") and not find_spec("psycopg"):
            raise ImproperlyConfigured(f"DATABASE_URL names PostgreSQL. {advice('servers')}")
        # A server that cannot be reached, or has vanished, is given up on in about half a minute.
        _timeouts = {
            "connect_timeout": 10,
            "keepalives_idle": 10,
            "keepalives_interval": 5,
            "keepalives_count": 4,
        }
        DATABASES["default"]["OPTIONS"] = _timeouts | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(HOME / "sumlab.sqlite3"),
            "CONN_MAX_AGE": None,
            # Without IMMEDIATE, a transaction that reads and then writes fails instead of waiting.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
# Analyses and plots, each under a hash of the ratings that it came from.
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "results": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": HOME / "cache" / "results",
        "TIMEOUT": None,
        "OPTIONS": {"MAX_ENTRIES": 1000},
    },
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if os.environ.get("REDIS_URL"):
    if not find_spec("redis"):
        raise ImproperlyConfigured(f"REDIS_URL is set. {advice('servers')}")
    CELERY_BROKER_URL = os.environ["REDIS_URL"]
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {
        "socket_connect_timeout": 2,
        "socket_timeout": 10,
        "max_retries": 0,
    }
elif not IS_POSIX:
    # No worker can run here, and a command runs its own jobs.
    CELERY_BROKER_URL = ""
else:
    _queue = HOME / "queue"
    _queue.mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "modelsvc.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_queue),
        "data_folder_out": str(_queue),
        "control_folder": str(_queue / "control"),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_REDIRECT_STDOUTS = False

# Each queue has its workers' niceness, and a function that they call when they start. Long jobs are kept off
# the queues that a person at a page is waiting for.
JOB_QUEUES = {
    "checks": (0, "annotate.handlers.warming.warm_checks"),
    "playground": (0, ""),
    "crowd": (0, ""),
    "models": (10, ""),
    "training": (19, ""),
}
QUEUES_WITHOUT_MODELS = ("crowd",)
JOB_KINDS = {
    "check": ("checks", "annotate.handlers.checks.check_submission"),
    "warm": ("checks", "annotate.handlers.warming.warm_checks"),
    "prepare_campaign": ("models", "annotate.handlers.checks.prepare_campaign"),
    "audit": ("models", "annotate.handlers.checks.audit_corpus"),
    "match_aspects": ("models", "annotate.handlers.aspects.match_aspects"),
    "chat_texts": ("models", "annotate.handlers.chat_texts.write_chat_texts"),
    "fit_topics": ("models", "annotate.handlers.topics.fit_topics"),
    "seed_topics": ("models", "annotate.handlers.topics.seed_topics"),
    "load_topics": ("models", "annotate.handlers.topics.load_topics"),
    "experiment": ("models", "annotate.handlers.experiments.run_experiment"),
    "release": ("models", "annotate.handlers.releases.write_release"),
    "import": ("models", "annotate.handlers.imports.run_import"),
    "sync": ("crowd", "annotate.handlers.crowd.sync"),
    "decide": ("crowd", "annotate.handlers.crowd.decide"),
    "bonuses": ("crowd", "annotate.handlers.crowd.pay_bonuses"),
    "play": ("playground", "annotate.handlers.experiments.play"),
    "train": ("training", "annotate.handlers.training.train"),
    "judge": ("models", "annotate.handlers.judges.run_judge"),
    "score_study": ("models", "annotate.handlers.metrics.score_study"),
}
JOB_STALE_SECONDS = _number("SUMLAB_STALE_SECONDS", 20)

PROLIFIC_URL = os.environ.get("SUMLAB_PROLIFIC_URL", "https://api.prolific.com/api/v1/")
PROLIFIC_SECONDS = 20

INSTALLED_APPS = [
    "annotate",
    "modelsvc",
    "axes",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotate.config.middleware.content_security_policy",
    "annotate.config.middleware.participants_language",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    # Every page needs a signed-in user, unless its view is marked `login_not_required`.
    "annotate.config.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "annotate.config.middleware.limit_uploads",
    "annotate.config.middleware.RefusalMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotate.config.urls"
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "annotate.views.refusals.csrf_failure"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Lock out addresses and not accounts, so that nobody can lock another person out.
AXES_LOCKOUT_PARAMETERS = ["ip_address"]
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME = 10, timedelta(minutes=15)
AXES_CLIENT_IP_CALLABLE = "annotate.config.privacy.client_address"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_DISABLE_ACCESS_LOG = True
# How many requests for a campaign's or study's shared link one address may make each minute, in each web
# process. It is high because a whole classroom may share one address.
ENTRY_LIMIT = 300
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# A wheel carries the templates inside the package; a checkout keeps them at its root.
_package = Path(__file__).resolve().parents[1]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_package / "templates", _package.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotate.templatetags.fragments",
                "annotate.templatetags.languages",
                "annotate.templatetags.sumlab",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.l10n",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "annotate.forms.base.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Only participants' pages are ever shown in another language, so Django's LocaleMiddleware is not used.
LANGUAGE_CODE = "en"
LOCALE_PATHS = [HOME / "locale"]
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "annotate.config.privacy.Redacting",
            "format": "%(asctime)s %(levelname)s %(message)s",
            "datefmt": "%H:%M:%S",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain", "level": "WARNING"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Refused requests are routine, and a failed sign-in's name may be a mistyped password.
    "loggers": {name: {"level": "ERROR"} for name in ("django.request", "axes")},
}
