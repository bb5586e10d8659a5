"""Holds the architecture's rule that the site writes to the database only from its actions."""

import inspect

# `modelsvc` keeps its own tables, and deleting an artifact clears the references to it.
WRITERS = ("annotate.actions", "annotate.demo", "annotate.migrations", "modelsvc", "tests")
# These layers pass a write on for whoever called them.
PASSED_THROUGH = ("annotate.models", "annotate.config")


def only_actions_write(execute, statement, *arguments):
    """A wrapper for Django's `connection.execute_wrapper`."""
    if statement.startswith(("INSERT", "UPDATE", "DELETE")) and "annotate_" in statement[:60]:
        writer = _nearest_caller()
        assert writer.startswith(WRITERS), f"{writer} writes to the database. Move that to an action."
    return execute(statement, *arguments)


def _nearest_caller():
    frame = inspect.currentframe()
    while frame := frame.f_back:
        module = frame.f_globals.get("__name__", "")
        if module.startswith(("annotate", *WRITERS)) and not module.startswith((__name__, *PASSED_THROUGH)):
            return module
    return "tests"
