"""How saves from several browser windows become one draft, with nobody's text overwritten.

A save names, for each field that it changes, the revision that its window had seen. If another window has
changed that field since, the draft stays as it is, and the new text is kept beside it for them to choose.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from django.utils.translation import gettext

from annotate.errors import Refused

# Both are far above what one person's open tabs can make.
MAX_KEPT = 40
MAX_WINDOWS = 200


@dataclass(frozen=True)
class Edit:
    text: str
    # The revision of the draft that this text was typed over.
    base: int


@dataclass(frozen=True)
class Save:
    """Everything that one window has changed and does not yet know to be in the draft."""

    # A random name for one loading of the page, and a number that rises with each of its saves.
    window: str
    sequence: int
    edits: Mapping[str, Edit] = field(default_factory=dict)
    # The fields and texts that the person has chosen to drop.
    discards: Sequence[tuple[str, ...]] = ()
    # Fields that the page fills in by itself. The latest value wins, and they never conflict.
    notes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Version:
    """One text of one field, with the window that wrote it and the revision at which it arrived."""

    name: str
    text: str
    window: str
    revision: int


@dataclass
class Draft:
    revision: int
    current: dict[str, Version]
    # Texts that conflicted with the current ones.
    kept: list[Version]
    # The latest sequence number of each window, the most recent window last.
    sequences: dict[str, int]

    @classmethod
    def from_stored(
        cls, fields: Mapping[str, Any], revision: int, versions: Mapping[str, Any] | None
    ) -> Self:
        versions = versions or {}
        origins = versions.get("origins", {})
        current = {
            name: Version(name, text, *origins.get(name, ("", revision)))
            for name, text in fields.items()
            if isinstance(text, str)
        }
        kept = [Version(**version) for version in versions.get("kept", [])]
        return cls(revision, current, kept, dict(versions.get("sequences", [])))

    @property
    def fields(self) -> dict[str, str]:
        return {name: version.text for name, version in self.current.items()}

    @property
    def versions(self) -> dict[str, Any]:
        """What must be stored beside `fields` and `revision`."""
        return {
            "origins": {name: [version.window, version.revision] for name, version in self.current.items()},
            "kept": [asdict(version) for version in self.kept],
            "sequences": list(self.sequences.items()),
        }

    def has_text(self, names: Sequence[str]) -> bool:
        versions = [*self.current.values(), *self.kept]
        return any(version.text.strip() for version in versions if version.name in names)

    def apply(self, save: Save) -> bool:
        """Take in a save. False if its window has since sent a later one, which holds all of this."""
        known = self.sequences.get(save.window, 0)
        if save.sequence <= known:
            return save.sequence == known
        self._advance(save)
        self.kept = [version for version in self.kept if (version.name, version.text) not in save.discards]
        for name, edit in save.edits.items():
            version = Version(name, edit.text, save.window, self.revision)
            self._drop_earlier_attempt(version)
            if self._changed_elsewhere(name, save.window, edit.base):
                self._keep(version)
            else:
                self._replace(version)
        self._take_notes(save)
        return True

    def keep_only(self, save: Save) -> None:
        """Keep a save's texts beside the draft, because the answer that they were for has been sent."""
        if save.sequence > self.sequences.get(save.window, 0):
            self._advance(save)
            for name, edit in save.edits.items():
                version = Version(name, edit.text, save.window, self.revision)
                self._drop_earlier_attempt(version)
                self._keep(version)

    def unseen(self, save: Save) -> list[Version]:
        """Other windows' texts that arrived after this one last looked, and that its own would replace."""
        return [
            version
            for version in [*self.current.values(), *self.kept]
            if version.name in save.edits
            and version.window != save.window
            and version.revision > save.edits[version.name].base
            and version.text.strip()
            and version.text != save.edits[version.name].text
        ]

    def take_over(self, save: Save) -> None:
        """Make a submitted form the draft, and keep beside it the texts that its window has not seen."""
        displaced = [version for version in self.unseen(save) if version not in self.kept]
        self._advance(save)
        for name, edit in save.edits.items():
            version = Version(name, edit.text, save.window, self.revision)
            self._drop_earlier_attempt(version)
            self._replace(version)
        for version in displaced:
            self._keep(version)
        self._take_notes(save)

    def _advance(self, save: Save) -> None:
        self.revision += 1
        self.sequences[save.window] = max(save.sequence, self.sequences.pop(save.window, 0))
        self.sequences = dict(list(self.sequences.items())[-MAX_WINDOWS:])

    def _changed_elsewhere(self, name: str, window: str, base: int) -> bool:
        current = self.current.get(name)
        if current is None or not current.text.strip():
            return False
        return current.window != window and current.revision > base

    def _drop_earlier_attempt(self, version: Version) -> None:
        """A window's new text for a field takes the place of its own earlier one."""
        self.kept = [each for each in self.kept if (each.name, each.window) != (version.name, version.window)]

    def _replace(self, version: Version) -> None:
        self.current[version.name] = version
        self.kept = [each for each in self.kept if (each.name, each.text) != (version.name, version.text)]

    def _keep(self, version: Version) -> None:
        current = self.current.get(version.name)
        if current and current.text == version.text:
            # Two windows now hold this text, so neither may replace it without having looked.
            self.current[version.name] = Version(version.name, version.text, "", current.revision)
        elif version.text.strip():
            if len(self.kept) >= MAX_KEPT:
                raise Refused(
                    gettext(
                        "This task has too many versions. Choose among them, and close the other windows."
                    )
                )
            self.kept.append(version)

    def _take_notes(self, save: Save) -> None:
        for name, text in save.notes.items():
            self.current[name] = Version(name, text, save.window, self.revision)
