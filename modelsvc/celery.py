"""The Celery application, configured by the `CELERY_*` Django settings."""

from celery import Celery

TASK = "modelsvc.run_job"

app = Celery("sumlab")
app.config_from_object("django.conf:settings", namespace="CELERY")
