from typing import Any

from annotate.management import base


class Command(base.Command):
    help = "Add the demo: fictional articles, a campaign, an open study and a finished one."

    def handle(self, **options: Any) -> None:
        # Imported late, so that `sumlab --help` does not wait for gensim.
        from annotate.demo.install import install_demo

        with base.progress_bar("Adding the demo"):
            install_demo()
