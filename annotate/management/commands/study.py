from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from annotate.actions.evaluating import launch_once
from annotate.management import pools, studies
from annotate.models import Study
from annotate.queries.corpora import corpus_named
from annotate.queries.plans import design_file
from annotate.queries.study_requests import plan_for


class Command(pools.PoolCommand):
    help = "Create, open or close a rating study, export its design, or invite raters."
    noun, person = "study", "Rater"

    def rows(self) -> QuerySet[Study]:
        return Study.objects.all()

    def design_of(self, owner: Study) -> str:
        return design_file(owner)

    def add_create_arguments(self, parser: ArgumentParser) -> None:
        studies.add_study_arguments(parser, needs_raters=False)
        parser.add_argument("--open", action="store_true", help="open it at once; otherwise it is a draft")

    def add_invite_arguments(self, parser: ArgumentParser) -> None:
        studies.add_invitation_arguments(parser)

    def do_create(self, **options: Any) -> None:
        corpus = corpus_named(options["corpus"], options["project"])
        request, invitation = studies.request_from(options), studies.invitation_from(options)
        plan = plan_for(corpus, request, len(invitation.names))
        launched = launch_once(corpus, plan, invitation, is_open=options["open"])
        self.say(studies.account_of(launched, request.items))
        self.print_links(launched.study.pool, options["json"])
