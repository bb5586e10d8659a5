import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotate.actions.chat_calls import StoredReplies, summarizer_for
from annotate.actions.imports import batches
from annotate.errors import Refused
from annotate.formats.files import replacing
from annotate.formats.mapped import Mapped
from annotate.formats.names import key
from annotate.formats.requests import COLUMNS, RequestRow, read_requests
from annotate.management import base, tables
from annotate.models.chat import ChatSettings
from annotate.queries.chat import Quote, chat_settings, is_chat
from ctrlsum.chat import Endpoint
from ctrlsum.chat.server import Server
from ctrlsum.systems import System, full_signature, load
from ctrlsum.systems.chatting import ChatSummarizer
from ctrlsum.systems.kinds.chat import CHAT
from ctrlsum.systems.names import read_name, usage

BATCH = 32
WRITTEN = {"summary", "system", "signature", "note", "failure", "oracle", "value"}


class Command(tables.Command):
    help = "Summarize rows of article, control and value."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.jsonl")
        parser.add_argument("--system", default="default", metavar="NAME", help=usage())
        add = parser.add_argument_group("for a chat model").add_argument
        add(
            "--cap", type=int, default=base.USUAL_CAP, metavar="TOKENS", help="the most to use at an endpoint"
        )
        add("--estimate", action="store_true", help="print the estimate, and do nothing")

    def handle(self, *, file: Path, out: Path, system: str, **options: Any) -> None:
        # A first pass names any bad row before a model is loaded.
        source = self.table(file, options)
        controls = [row.request.control for row in read_requests(source)]
        if "summary" in source.notes.found:
            source.notes.roles[source.notes.found["summary"]] = "replaced by the new summary"
        try:
            read_name(system).kind.require_controls(controls)
            loaded = _load(system)
            signatures = {control: full_signature(loaded, control) for control in set(controls)}
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise Refused(f"Cannot load '{system}': {cause} A system is {usage()}.") from error
        self.say_how_read(source)
        batch = BATCH
        if isinstance(loaded, ChatSummarizer):
            self._say_estimate(loaded, system, source, options)
            batch = max(BATCH, 4 * loaded.client.backend.parallel)
        elif options["estimate"]:
            raise Refused("--estimate is for chat models, and other systems use no tokens.")
        if options["estimate"]:
            return
        noted = failed = 0
        with replacing(out) as lines, base.progress_bar("Summarizing") as progress:
            for index, rows in enumerate(batches(read_requests(source, buckets=loaded.buckets), batch)):
                progress(index * batch, len(controls))
                for row, output in zip(rows, loaded.summarize([row.request for row in rows]), strict=True):
                    if output.failure:
                        failed += 1
                    elif output.note:
                        noted += 1
                    signature = signatures[row.request.control]
                    if row.oracle:
                        signature += "|oracle"
                    made = {
                        "summary": output.text,
                        "system": system,
                        "signature": signature,
                        "note": output.note,
                    }
                    if isinstance(loaded, ChatSummarizer):
                        made["failure"] = output.failure
                    lines.write(json.dumps(_copied_columns(row) | made, default=str).encode() + b"\n")
        self.stdout.write(f"Wrote {out}. Rows: {len(controls):,}.")
        if noted:
            self.stdout.write(f"Not done quite as asked: {noted:,}. The column 'note' says why.")
        if failed:
            self.stdout.write(f"With no summary: {failed:,}. The columns 'failure' and 'note' say why.")
        if isinstance(loaded, ChatSummarizer):
            used = loaded.client.budget
            self.stdout.write(
                f"Calls: {used.calls:,}. Tokens sent: {used.tokens_in:,}. Received: {used.tokens_out:,}."
            )

    def _say_estimate(
        self, loaded: ChatSummarizer, name: str, source: Mapped, options: dict[str, Any]
    ) -> None:
        estimate = loaded.estimate(row.request for row in read_requests(source))
        self.stderr.write(str(Quote(name, ChatSettings(name), estimate)), style_func=str)
        if isinstance(loaded.client.backend, Server) and not options["estimate"]:
            base.require_room(options["cap"], estimate)
            loaded.client.budget.cap = options["cap"]


def _load(name: str) -> System:
    """A chat model uses the site's endpoints and its cache, unless the environment names an endpoint."""
    chosen = read_name(name)
    if not is_chat(chosen):
        return load(name)
    base.migrate()
    if chosen.kind is CHAT and "endpoint" not in chosen.given and Endpoint.from_environment():
        system = load(name)
        assert isinstance(system, ChatSummarizer)
        system.client.cache = StoredReplies(ChatSettings(chosen.model))
        return system
    return summarizer_for(chat_settings(None, name), None)


def _copied_columns(row: RequestRow) -> dict[str, Any]:
    """The row as it came, less the columns that are written anew."""
    kept = {name: cell for name, cell in row.row.whole_row.items() if name.strip().lower() not in WRITTEN}
    # A column that the user has mapped is also written under our name, so that `score` finds it.
    for ours in ("article", "reference", "control", "other"):
        if ours in row.row.headings and key(row.row.headings[ours]) not in map(key, COLUMNS[ours]):
            kept[ours] = row.row.cells.get(ours)
    return kept | {"value": row.row.cells.get("value", ""), "oracle": row.oracle}
