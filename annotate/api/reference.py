import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja.openapi.docs import DocsBase


def _accepted_values(field: dict[str, Any]) -> str:
    field = field.get("anyOf", [field])[0]
    return ", ".join(filter(None, field.get("enum", []))) or field.get("type", "object")


class Reference(DocsBase):
    """Renders the OpenAPI description as one of our pages, because Swagger UI fails accessibility checks."""

    def render_page(self, request: HttpRequest, api: Any, **kwargs: Any) -> HttpResponse:
        schema = api.get_openapi_schema()

        def fields(shape: dict[str, Any]) -> list[dict[str, Any]]:
            """A list, because a template would take a field named "items" for a dictionary's method."""
            shape = shape.get("items", shape)
            named = schema["components"]["schemas"].get(shape.get("$ref", "").rpartition("/")[2], shape)
            return [
                field
                | {"name": name, "takes": _accepted_values(field), "json": json.dumps(field.get("default"))}
                for name, field in named.get("properties", {}).items()
            ]

        def shapes(part: dict[str, Any]) -> dict[str, Any]:
            return {kind: fields(each["schema"]) for kind, each in part.get("content", {}).items()}

        calls = [
            call
            | {
                "path": path,
                "method": method,
                "takes": shapes(call.get("requestBody", {})),
                "gives": shapes(call["responses"][200]),
            }
            for path, methods in schema["paths"].items()
            for method, call in methods.items()
        ]
        return render(request, "projects/api.html", {"info": schema["info"], "calls": calls})
