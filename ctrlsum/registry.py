"""Registries of checks, systems and metrics, which other packages add to through entry points."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Protocol, TypeVar


class PluginError(Exception):
    """What another package added cannot be loaded, or failed in use. The message names the package."""


class HasName(Protocol):
    @property
    def name(self) -> str: ...


Entry = TypeVar("Entry", bound=HasName)


class Registry(Mapping[str, Entry]):
    """Entries by name: ours in the order of registration, then those of plugins in alphabetical order.

    Plugins are imported at the first look-up. Importing them any sooner would be circular, because each
    plugin imports the package that holds its registry.
    """

    def __init__(self, noun: str, entry_type: type[Entry], group: str) -> None:
        self.noun = noun
        self.entry_type = entry_type
        self.group = group
        self._built_in: dict[str, Entry] = {}
        self._loaded: dict[str, Entry] | None = None
        self._packages: dict[str, str] = {}

    def register(self, entry: Entry) -> None:
        """Add an entry of our own. Call it while the registry's module is being imported."""
        self._add(entry, self._built_in)

    def named(self, name: str) -> Entry:
        if name not in self:
            raise ValueError(f"There is no {self.noun} named {name!r}. Choose from {', '.join(self)}.")
        return self[name]

    def package_of(self, name: str) -> str:
        """The name and version of the plugin that added an entry. It is empty for one of ours."""
        self.named(name)
        return self._packages.get(name, "")

    @contextmanager
    def running(self, name: str) -> Iterator[None]:
        """If a plugin's entry raises an error in this block, say which plugin it was."""
        package = self.package_of(name)
        try:
            yield
        except Exception as error:
            if not package:
                raise
            raise PluginError(
                f"The {self.noun} {name!r}, from the plugin {package}, failed: {_describe(error)}"
            ) from error

    def __getitem__(self, name: str) -> Entry:
        return self.load()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.load())

    def __len__(self) -> int:
        return len(self.load())

    def load(self, must_not_import: Collection[str] = ()) -> dict[str, Entry]:
        """Every entry. The first call imports the plugins, and refuses one that imports a given library."""
        if self._loaded is not None:
            return self._loaded
        entries = dict(self._built_in)
        for point in sorted(entry_points(group=self.group), key=lambda point: point.name):
            try:
                entry = _import(point, must_not_import)
                self._add(entry, entries)
            except Exception as error:  # Importing another package can raise anything.
                raise PluginError(
                    f"The plugin {_package(point)} is broken. Fix it or uninstall it. Its {self.noun} "
                    f"{point.name!r} ({point.value}) cannot be loaded: {_describe(error)}"
                ) from error
            self._packages[entry.name] = _package(point)
        self._loaded = entries
        return entries

    def _add(self, entry: Entry, entries: dict[str, Entry]) -> None:
        if not isinstance(entry, self.entry_type):
            raise TypeError(f"It must be a {self.entry_type.__name__}, not {entry!r}.")
        if entry.name in entries:
            raise ValueError(f"There is already a {self.noun} named {entry.name!r}.")
        entries[entry.name] = entry


def computed_on_use(module: str, **makers: Callable[[], Any]) -> Callable[[str], Any]:
    """A module's `__getattr__`, for constants that depend on plugins and so cannot be made at import."""

    def get(name: str) -> Any:
        if name not in makers:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return makers[name]()

    return get


def _import(point: EntryPoint, must_not_import: Collection[str]) -> Any:
    not_yet_imported = [library for library in must_not_import if library not in sys.modules]
    entry = point.load()
    for library in not_yet_imported:
        if library in sys.modules:
            raise ImportError(f"Its module imports {library}. Import that inside the function that uses it.")
    return entry


def _package(point: EntryPoint) -> str:
    if point.dist is None:
        return point.module
    return f"{point.dist.name} {point.dist.version}"


def _describe(error: Exception) -> str:
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
