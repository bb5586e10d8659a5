import logging
import time
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from annotate.actions import crowd, importer, repeats, staging, work
from annotate.management import base
from modelsvc import jobs

logger = logging.getLogger(__name__)


class Command(base.Command):
    help = "Run the sweeper alone: it recovers lost jobs, frees expired leases and polls Prolific."

    def handle(self, **options: Any) -> None:
        while True:
            try:
                jobs.sweep()
                jobs.retry_failed("check")
                work.expire()
                crowd.poll()
                importer.clear_away()
                repeats.clear_away()
                staging.clear_away()
            except DatabaseError as error:
                logger.warning("The sweeper cannot reach the database: %s", error)
                connection.close()
            time.sleep(settings.JOB_STALE_SECONDS / 5)
