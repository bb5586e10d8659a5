from argparse import ArgumentParser
from typing import Any

from django.db.models import QuerySet

from annotate.actions.launching import Invitation, launch_campaign
from annotate.designs.own_requests import KINDS
from annotate.formats.campaign_file import MAX_CHARACTERS
from annotate.management import pools
from annotate.models import Campaign
from annotate.queries.campaign_requests import PRESETS, USUAL_NAME, CampaignRequest, plan_for
from annotate.queries.campaigns import design_file
from annotate.queries.corpora import corpus_named
from annotate.queries.skipped_checks import skipped_notice
from ctrlsum.stats.wording import count

CHOICES = (
    *("name", "articles", "writers_per_article", "seed", "summaries_per_article", "sentences", "words"),
    *("forbid_pasting", "aspects", "column", "kind", "no_request"),
)


class Command(pools.PoolCommand):
    help = "Create, open or close a writing campaign, export its design, or invite writers."
    noun, person = "campaign", "Writer"

    def rows(self) -> QuerySet[Campaign]:
        return Campaign.objects.all()

    def design_of(self, owner: Campaign) -> str:
        return design_file(owner)

    def add_create_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--design",
            default="default",
            metavar="PRESET|FILE",
            help=f"a design file, or the usual design with one of these check policies: {', '.join(PRESETS)}",
        )
        add(
            "--writers",
            action="extend",
            nargs="+",
            default=[],
            metavar="NAME",
            help="who gets their own link",
        )
        add("--open", action="store_true", help="open it once its articles are prepared")
        add = parser.add_argument_group("choices that override the design").add_argument
        add("--name", help=f"default: {USUAL_NAME}")
        add("--articles", type=int, metavar="N", help="at most this many, drawn at random; default: all")
        add("--writers-per-article", type=int, metavar="N", help="default: 1")
        add("--seed", type=int, metavar="N")
        add("--summaries-per-article", type=int, metavar="N", help="default: one for each of its requests")
        add("--sentences", default="", metavar="LENGTH", help="such as 3, 3+ or 2-4; default: 3+")
        add("--words", default="", metavar="LENGTH", help="such as 40-60, in place of --sentences")
        add("--forbid-pasting", action="store_true")
        add = parser.add_argument_group("your own requests, in place of a topic model's topics").add_argument
        add("--aspects", action="extend", nargs="+", default=[], metavar="ASPECT", help="for every article")
        add("--column", default="", metavar="NAME", help="a column of the articles' file")
        add("--kind", default="", choices=list(KINDS), help="what it holds; default: as its name suggests")
        add("--no-request", action="store_true", help="ask for a plain summary")

    def do_create(self, **options: Any) -> None:
        corpus = corpus_named(options["corpus"], options["project"])
        choices = {name: options[name] for name in CHOICES}
        request = CampaignRequest(**pools.design_named(options["design"], PRESETS, MAX_CHARACTERS), **choices)
        invitation = Invitation(pools.people_named(options["writers"], self.person))
        campaign = launch_campaign(
            corpus, plan_for(corpus, request), invitation, None, is_open=options["open"]
        )
        articles = campaign.tasks.values("article").distinct().count()
        self.say(
            f"“{campaign.name}” asks for {count(articles, 'article')}. "
            f"It is at {pools.site()}{campaign.get_absolute_url()}"
        )
        if notice := skipped_notice(campaign):
            self.say(notice)
        if options["open"]:
            self.say("It opens when the running site has prepared its articles for the checks.")
        else:
            self.say(f"It is a draft until you run `sumlab campaign open {campaign.pk}`.")
        self.print_links(campaign.pool, options["json"])
