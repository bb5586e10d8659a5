"""A minimal stand-in for a browser, so that the load generator leaves the cores to the server."""

import html
import re
from http.client import HTTPConnection
from urllib.parse import urlencode


class Browser:
    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)
        self.cookies: dict[str, str] = {}
        self.path = "/"

    def send(self, path: str, body: str | None = None, **headers: str) -> tuple[int, str]:
        """One request. A redirect gives its address as the text."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        try:
            self.connection.request("GET" if body is None else "POST", path, body and body.encode(), headers)
            reply = self.connection.getresponse()
            text = reply.read().decode()
        except BaseException:
            self.connection.close()
            raise
        self.cookies.update(
            each.split(";")[0].split("=", 1) for each in reply.headers.get_all("Set-Cookie", [])
        )
        return reply.status, reply.headers.get("Location", text)

    def post(self, path: str, form: dict[str, object]) -> tuple[int, str]:
        return self.send(path, urlencode(form), Content_Type="application/x-www-form-urlencoded")

    def follow(self, reply: tuple[int, str]) -> tuple[int, str]:
        while reply[0] in (302, 303):
            self.path = reply[1]
            reply = self.send(reply[1])
        return reply


def rating_form(page: str, score: int) -> tuple[str, dict[str, object]] | None:
    """The address that a rater's screen posts to, and its fields with every question answered."""
    if not (action := re.search(r'<form id="sheet"[^>]* action="([^"]+)"', page)):
        return None
    return html.unescape(action[1]), dict.fromkeys(
        re.findall(r'type="radio" name="([^"]+)" value="1"', page), score
    )
