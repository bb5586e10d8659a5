"""Forms that edit stored settings, which someone else may change while the page is open."""

from collections.abc import Mapping
from typing import Any

from django import forms

from annotate.forms.base import Form
from annotate.queries.access import digest


class EditForm(Form):
    """The page carries a digest of the settings that it was opened on.

    If they have changed since, the first save is refused and says how. A second save then replaces them.
    """

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def edits(self, stored: Mapping[str, Any]) -> None:
        """Call this once the fields exist. `stored` has the present value of each field, by its name."""
        self.stored = stored
        version = digest(repr(sorted(stored.items())))[:16] if stored else ""
        # A program that sends no digest replaces whatever is stored.
        self.is_stale = self.data.get("seen", "") not in ("", version)
        self.initial = {**self.initial, "seen": version}
        if self.is_bound:
            self.data["seen"] = version  # type: ignore[index]

    def refuse_if_stale(self) -> None:
        """Call this at the end of `clean`."""
        self.cleaned_data.pop("seen", None)
        if not self.is_stale or self.errors:
            return
        differing = [name for name, value in self.stored.items() if self.cleaned_data[name] != value]
        for name in differing:
            now = self.fields[name].prepare_value(self.stored[name])
            self.add_error(name, "This is now empty." if now in (None, "") else f"This is now “{now}”.")
        if differing:
            self.add_error(
                None,
                "These settings were changed while your page was open, so nothing was saved. The notes below "
                "show what they are now. Copy what you want to keep, and save again.",
            )
