"""A project's own chat models."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction

from annotate.actions.projects import log
from annotate.errors import Refused
from annotate.models import ChatPreset, Project
from annotate.models.chat import ChatSettings
from ctrlsum.systems.catalogue import SYSTEM_KINDS
from ctrlsum.systems.names import menu


@transaction.atomic
def save(preset: ChatPreset, name: str, settings: ChatSettings, user: User | None) -> ChatPreset:
    """Runs that have been asked for keep the settings that it had then."""
    project = Project.objects.select_for_update(no_key=True).get(pk=preset.project_id)
    if name.lower() in {*menu(), *SYSTEM_KINDS} or set(name) & set(",/:") or not name.isprintable():
        raise Refused("That name could be taken for another system's. Choose one without , / or :.")
    namesakes = project.chat_presets.filter(name__iexact=name).exclude(pk=preset.pk)
    if namesakes.exists() or project.trainings.filter(name__iexact=name).exists():
        raise Refused(f"There is already a model named “{name}”.")
    log(project.pk, user, "changed a chat model" if preset.pk else "added a chat model", name)
    preset.name, preset.data = name, asdict(settings)
    preset.save()
    return preset


@transaction.atomic
def delete(preset: ChatPreset, user: User | None) -> None:
    log(preset.project_id, user, "deleted", f"the chat model “{preset.name}”")
    preset.delete()
