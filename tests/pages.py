"""A test client that can send only what a person could send from the rendered page."""

from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup
from django.test import Client


class NotOnThePage(AssertionError):
    """The test tried to send something that the page does not offer."""


class PageClient(Client):
    """`post` opens a page, finds the form, fills it in and presses its button, as a browser would."""

    def __init__(self, **options):
        super().__init__(enforce_csrf_checks=True, **options)

    def post(self, path, data=None, *, page=None, **options):
        """Send the form that posts to `path` and offers everything in `data`.

        `page` is where the form is, if that is not `path`: an address, or a response that was fetched
        earlier, which stands for a tab that has been left open.
        """
        return self.forge(path, self.fill(path, data, page=page), **options)

    def fill(self, path, data=None, *, page=None):
        """The fields that `post` would send. Give them to `forge` twice for a double click."""
        if page is None or isinstance(page, str):
            page = self.get(page or path, follow=True)
        document = BeautifulSoup(page.content, "html.parser")
        address = page.wsgi_request.get_full_path()
        problems = []
        for element in document.find_all("form"):
            form = RenderedForm(element, document, address)
            if form.posts_to(path):
                try:
                    return form.filled_with(data or {})
                except NotOnThePage as problem:
                    problems.append(str(problem))
        reasons = "; ".join(problems) or "none posts there"
        raise NotOnThePage(f"No form on {address} ({page.status_code}) can send this to {path}: {reasons}.")

    def forge(self, path, data=None, **options):
        """Send exactly these fields, for a page's script or for a guard against what no page offers."""
        self.handler.enforce_csrf_checks = "csrfmiddlewaretoken" in (data or {})
        return super().post(path, data, **options)


class RenderedForm:
    def __init__(self, element, document, address):
        self.element, self.address = element, address
        tags = ["input", "textarea", "select", "button"]
        controls = [control for control in element.find_all(tags) if not control.has_attr("form")]
        if element.has_attr("id"):
            controls += document.find_all(tags, form=element["id"])
        # htmx takes this attribute from the nearest element that has it.
        if holder := next(
            (each for each in [element, *element.parents] if each.has_attr("hx-include")), None
        ):
            for part in document.select(holder["hx-include"]):
                controls += part.find_all(tags) or [part]
        self.controls = [control for control in controls if not is_disabled(control)]

    @property
    def target(self):
        """The address that it posts to, or None for a form that does not post."""
        if self.element.has_attr("hx-post"):
            return urljoin(self.address, self.element["hx-post"])
        if self.element.get("method", "").lower() == "post":
            return urljoin(self.address, self.element.get("action", ""))
        return None

    def posts_to(self, path):
        return self.target is not None and urlsplit(self.target).path == urlsplit(path).path

    def filled_with(self, data):
        fields = {}
        for control in self.controls:
            if control.has_attr("name") and (values := initial_values(control)):
                fields.setdefault(control["name"], []).extend(values)
        for name, given in data.items():
            fields[name] = self.enter(name, given if isinstance(given, list | tuple) else [given])
        buttons = [control for control in self.controls if kind_of(control) == "submit"]
        if buttons and not any(button.get("name") in data or not button.get("name") for button in buttons):
            raise NotOnThePage("it needs one of its named buttons to be pressed")
        sends_files = "multipart/form-data" in (self.element.get("enctype"), self.element.get("hx-encoding"))
        if not sends_files and any(hasattr(value, "read") for each in fields.values() for value in each):
            raise NotOnThePage("it cannot send a file")
        return fields

    def enter(self, name, values):
        controls = [control for control in self.controls if control.get("name") == name]
        if not controls:
            raise NotOnThePage(f"it has no field '{name}'")
        kind = kind_of(controls[0])
        if kind == "file":
            return list(values)
        if kind == "checkbox" and all(isinstance(value, bool) for value in values):
            return [controls[0].get("value", "on")] if any(values) else []
        values = [str(value) for value in values]
        if kind in ("checkbox", "radio", "select", "hidden", "submit"):
            offered = [value for control in controls for value in offered_values(control)]
            if missing := [value for value in values if value not in offered]:
                raise NotOnThePage(f"its field '{name}' offers {offered}, not {missing}")
        if kind == "textarea":
            return [with_browser_line_breaks(value) for value in values]
        return values


def kind_of(control):
    if control.name == "button":
        return control.get("type", "submit")
    if control.name == "input":
        return control.get("type", "text")
    return control.name


def is_disabled(control):
    return control.has_attr("disabled") or bool(control.find_parent("fieldset", disabled=True))


def offered_values(control):
    if control.name == "select":
        return [option.get("value", option.text) for option in control.find_all("option")]
    return [control.get("value", "on" if kind_of(control) in ("checkbox", "radio") else "")]


def initial_values(control):
    """What a browser sends for a control that nobody has touched."""
    kind = kind_of(control)
    if kind in ("submit", "button", "reset", "file"):
        return []
    if kind in ("checkbox", "radio") and not control.has_attr("checked"):
        return []
    if kind == "textarea":
        return [with_browser_line_breaks(control.text.removeprefix("\n"))]
    if kind == "select":
        chosen = control.find_all("option", selected=True)
        if not chosen and not control.has_attr("multiple"):
            chosen = control.find_all("option", limit=1)
        return [option.get("value", option.text) for option in chosen]
    return offered_values(control)


def with_browser_line_breaks(text):
    return text.replace("\r\n", "\n").replace("\n", "\r\n")
