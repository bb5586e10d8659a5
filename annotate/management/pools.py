"""What `sumlab study` and `sumlab campaign` share: finding one, opening, closing, inviting and its links."""

import json
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from annotate.actions import launching
from annotate.errors import Refused
from annotate.formats.files import read_lines, readable, replacing
from annotate.management import base
from annotate.models import Campaign, Enrolment, Pool, Study
from annotate.queries import corpora, links

LOCAL_SITE = "http://127.0.0.1:8000"


def site() -> str:
    return settings.PUBLIC_URL or LOCAL_SITE


def state_of(pool: Pool) -> str:
    return "a draft" if pool.state == Pool.State.DRAFT else pool.state


def design_named(given: str, presets: Sequence[str], max_characters: int) -> dict[str, Any]:
    """What `--design` means, as fields of a request: a preset's key, or the text of a file."""
    if given.casefold() in presets:
        return {"preset": given.casefold()}
    if not (path := Path(given)).is_file():
        raise Refused(f"'{given}' is neither a file nor a preset. The presets are: {', '.join(presets)}.")
    # A character takes up to four bytes. The design's reader then counts the characters.
    if path.stat().st_size > 4 * max_characters:
        raise Refused(f"{path.name} is too large to be a design file.")
    with readable(path):
        return {"design": "".join(read_lines(path)), "design_name": path.name}


def people_named(given: Sequence[str], noun: str) -> list[str]:
    """The names on a command line. A number alone stands for that many people, such as "Rater 1"."""
    if len(given) == 1 and given[0].isdecimal():
        if len(given[0]) > 9 or not 0 < int(given[0]) <= launching.MAX_INVITED:
            raise Refused(f"Invite 1 to {launching.MAX_INVITED:,} people at a time.")
        return [f"{noun} {number}" for number in range(1, int(given[0]) + 1)]
    if len(given) == 1 and set(given[0]) & set(",;"):
        raise Refused("Separate the names with spaces and not with commas. Quote a name that has a space.")
    return list(given)


class LinksCommand(base.Command):
    """A command that prints links on stdout, and everything else on stderr."""

    in_project = True

    def say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

    def print_links(self, pool: Pool, as_json: bool, only: Sequence[Enrolment] | None = None) -> None:
        personal, shared = links.personal_links(pool, site(), only), links.shared_link(pool, site())
        if revoked := [each.label for each in only or () if each.revoked]:
            self.say(f"Not shown, because they have been revoked: the links of {', '.join(revoked)}.")
        if as_json:
            about = {"id": pool.owner.pk, "name": pool.owner.name, "state": pool.state}
            found = {"shared": shared, "personal": [asdict(link) for link in personal]}
            self.stdout.write(json.dumps(about | found, indent=2))
            return
        if shared and only is None:
            self.stdout.write(f"Anyone\t{shared}")
        for link in personal:
            self.stdout.write(f"{link.name}\t{link.url}")
        if (personal or shared) and not settings.PUBLIC_URL:
            self.say("The links work on this computer while `sumlab up` runs. For others, set SUMLAB_URL.")


class PoolCommand(LinksCommand):
    """Each action is a method whose name begins with `do_`."""

    noun: str
    person: str

    def rows(self) -> QuerySet[Any]:
        raise NotImplementedError

    def design_of(self, owner: Any) -> str:
        raise NotImplementedError

    def add_create_arguments(self, parser: ArgumentParser) -> None:
        raise NotImplementedError

    def add_invite_arguments(self, parser: ArgumentParser) -> None:
        """A campaign's invitation has nothing but names."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

        def action(name: str, about: str, *, of_one: bool = True) -> ArgumentParser:
            added = actions.add_parser(name, help=about, description=about)
            if of_one:
                added.add_argument("which", metavar=self.noun.upper(), help="its name or its id")
            added.add_argument("--corpus", required=name == "create", default="", metavar="NAME")
            added.add_argument("--project", default=SUPPRESS, metavar="NAME", help="where there are several")
            if name in ("create", "invite", "links"):
                added.add_argument("--json", action="store_true", help="print the links as JSON")
            return added

        self.add_create_arguments(action("create", "make one from a preset or a design file", of_one=False))
        action("list", "print each one's id, corpus, name, state and progress", of_one=False)
        action("open", "start handing out its work")
        action("close", "stop handing out its work")
        export = action("design", "print its design file")
        export.add_argument("--out", type=Path, metavar="FILE", help="write it there instead")
        invite = action("invite", "make a personal link for each name, and print them")
        invite.add_argument("names", nargs="+", metavar="NAME", help="or a number of people")
        self.add_invite_arguments(invite)
        action("links", "print its links")

    def handle(self, *, action: str, **options: Any) -> None:
        getattr(self, f"do_{action}")(**options)

    def do_list(self, **options: Any) -> None:
        for each in corpora.with_progress(_within(self.rows(), options)):
            cells = (each.pk, each.corpus.name, each.name, each.pool.state, f"{each.done} of {each.wanted}")
            self.stdout.write("\t".join(map(str, cells)))

    def do_open(self, **options: Any) -> None:
        self._set_open(self._one(options), True)

    def do_close(self, **options: Any) -> None:
        self._set_open(self._one(options), False)

    def do_design(self, *, out: Path | None, **options: Any) -> None:
        text = self.design_of(self._one(options))
        if out is None:
            self.stdout.write(text)
            return
        with replacing(out) as file:
            file.write(text.encode())

    def do_invite(self, *, names: list[str], **options: Any) -> None:
        pool = self._one(options).pool
        invitation = launching.Invitation(
            people_named(names, self.person), options.get("panel", ""), options.get("first_come", False)
        )
        earlier = set(pool.enrolments.values_list("pk", flat=True))
        invited = launching.invite(pool, invitation)
        if known := [each.label for each in invited if each.pk in earlier]:
            self.say(f"These names already had a link, and keep it: {', '.join(known)}.")
        self.print_links(pool, options["json"], invited)

    def do_links(self, **options: Any) -> None:
        owner = self._one(options)
        self.say(f"“{owner.name}” is {state_of(owner.pool)}.")
        self.print_links(owner.pool, options["json"])

    def _set_open(self, owner: Campaign | Study, is_open: bool) -> None:
        launching.set_open(owner.pool, is_open, None)
        self.stdout.write(f"“{owner.name}” is {owner.pool.state}.")

    def _one(self, options: dict[str, Any]) -> Campaign | Study:
        return one_named(self.rows(), options["which"], self.noun, options)


def _within(rows: QuerySet[Any], options: dict[str, Any]) -> QuerySet[Any]:
    rows = rows.select_related("corpus", "pool").order_by("pk")
    if options["corpus"]:
        return rows.filter(corpus=corpora.corpus_named(options["corpus"], options["project"]))
    if options["project"]:
        return rows.filter(pk__in=[row.pk for row in rows if row.corpus.project.name == options["project"]])
    return rows


def one_named(every: QuerySet[Any], which: str, noun: str, options: dict[str, Any]) -> Any:
    """The study or campaign with this name or id, within the corpus or project that the options give."""
    which, rows = which.strip(), list(_within(every, options))
    found = [row for row in rows if which in (row.name, str(row.pk))]
    if len(found) == 1:
        return found[0]
    choices = "; ".join(f"{row.pk} ({row.name}, in {row.corpus.name})" for row in (found or rows)[-20:])
    if found:
        raise Refused(f"'{which}' could be more than one {noun}. Add --corpus, or give an id: {choices}.")
    raise Refused(f"There is no {noun} '{which}'. " + (f"Choose from: {choices}." if rows else "Create one."))
