"""Label Studio's JSON export, which nests each task's annotations and their results."""

from collections.abc import Iterator, Mapping
from typing import Any

# The key under which each of its controls stores what was entered.
VALUE_KEYS = ("rating", "number", "choices", "selected", "text", "taxonomy")


def is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and isinstance(_annotations(record), list)


def task_rows(task: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A row for each annotation: the task's data, who annotated, and a column for each control."""
    shown = {"task_id": task.get("id"), **task["data"]}
    annotations = [each for each in _annotations(task) if isinstance(each, dict)]
    if not annotations:
        yield shown
    for annotation in annotations:
        person = annotation.get("completed_by")
        if isinstance(person, dict):
            person = person.get("email") or person.get("id")
        row = shown | {"annotator": person, "was_cancelled": bool(annotation.get("was_cancelled"))}
        results = annotation.get("result")
        entered: dict[str, list[Any]] = {}
        for result in results if isinstance(results, list) else []:
            if isinstance(result, dict) and "from_name" in result:
                entered.setdefault(str(result["from_name"]), []).append(result.get("value"))
        yield row | {name: entered_value(values) for name, values in entered.items()}


def entered_value(cell: Any) -> Any:
    """4 from `[{"rating": 4}]`, and "Good" from `{"choices": ["Good"]}`."""
    while True:
        if isinstance(cell, list) and len(cell) <= 1:
            cell = cell[0] if cell else None
        elif isinstance(cell, dict) and (keys := [name for name in VALUE_KEYS if name in cell]):
            cell = cell[keys[0]]
        else:
            return cell


def _annotations(record: Mapping[str, Any]) -> Any:
    return record.get("annotations", record.get("completions"))
