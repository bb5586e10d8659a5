from annotate.actions.importer import carry_out
from annotate.errors import Refused
from annotate.models import Import
from modelsvc.runner import JobError, Run


def run_import(run: Run, pk: int) -> None:
    record = Import.objects.get(pk=pk)
    try:
        if not record.report:
            carry_out(record, run.progress, run.step)
    except Refused as error:
        raise JobError(str(error)) from error
    run.end(record.report)
