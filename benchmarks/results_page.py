"""The time of a study's results page with its plots: when the ratings are new, and when they are not.

Run `python benchmarks/results_page.py` on a quiet machine. The ratings are simulated.
"""

import html
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"

import django

django.setup()

import numpy as np  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.test import Client  # noqa: E402
from django.urls import reverse  # noqa: E402

from annotate.actions.imports import Target  # noqa: E402
from annotate.actions.projects import project_named  # noqa: E402
from annotate.actions.study_imports import import_study  # noqa: E402
from annotate.formats.tables import Mapped  # noqa: E402
from annotate.models import Role, Study  # noqa: E402
from ctrlsum.stats.simulation import Simulation  # noqa: E402
from tests import samples  # noqa: E402

SYSTEMS = 16
CRITERIA = ("coherence", "consistency", "fluency", "relevance")


def simulated_study(folder: Path, items: int) -> Study:
    simulation = Simulation(raters=3, items=items, means=np.linspace(4, 2.5, SYSTEMS))
    rows: list[list[object]] = [["id", "article", "system", "summary", "rater", "criterion", "score"]]
    for seed, criterion in enumerate(CRITERIA):
        for each in simulation.ratings(seed):
            texts = [f"Article {each.item}.", f"System {each.system}", f"Summary {each.item} {each.system}."]
            rows.append([each.item, *texts, each.rater, criterion, int(each.score)])
    file = samples.write_csv(folder / f"{items}.csv", rows)
    return import_study(Mapped(file), Target.named(f"{items} items"), "Simulated")


def seconds_to_view(client: Client, study: Study) -> float:
    start = time.perf_counter()
    page = client.get(reverse("results", args=[study.pk]))
    plots = re.findall(r'<img[^>]*?src="([^"]+)"', page.text)
    assert plots and all(client.get(html.unescape(plot)).status_code == 200 for plot in plots)
    return time.perf_counter() - start


def main() -> None:
    call_command("migrate", verbosity=0)
    user = User.objects.create_superuser("lead")
    project_named().members.get_or_create(user=user, role=Role.OWNER)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    with tempfile.TemporaryDirectory() as folder:
        seconds_to_view(client, simulated_study(Path(folder), 5))  # This loads the libraries.
        study = simulated_study(Path(folder), 100)
    first = seconds_to_view(client, study)
    again = median(seconds_to_view(client, study) for _ in range(5))
    print(f"The first view takes {first:.2f} s, and a later one {again:.2f} s.")


if __name__ == "__main__":
    main()
