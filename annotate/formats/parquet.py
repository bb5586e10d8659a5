"""Reading Parquet files, in which a few bytes can stand for a long text on a million rows."""

from collections.abc import Iterator
from typing import Any

from annotate.formats.files import MAX_BYTES, BadFile, open_bytes
from annotate.formats.mapped import Mapped
from annotate.formats.sources import Numbered
from annotate.formats.unpacking import unpacked_size

BATCH_ROWS = 500
BATCH_BYTES = 2**24
# A table of ratings repeats each article, but not so often that it grows by more than this.
SPARE_BYTES, MOST_GROWTH = 2**26, 1000
BYTES_A_CELL = 8


def parquet_rows(source: Mapped) -> Iterator[Numbered]:
    from pyarrow import ArrowException  # A web process loads it only when someone uploads such a file.

    try:
        yield from enumerate(_rows(source), 1)
    except (ArrowException, OverflowError) as error:
        raise BadFile(source.name, f"it cannot be read: {error}") from error


def _rows(source: Mapped) -> Iterator[dict[str, Any]]:
    from pyarrow.parquet import ParquetFile

    limit = min(MAX_BYTES, SPARE_BYTES + MOST_GROWTH * source.path.stat().st_size)
    too_large = BadFile(
        source.name, f"it unpacks to more than {limit // 2**20:,} MB, the limit for its size."
    )
    with open_bytes(source.path) as file:
        about = ParquetFile(file).metadata
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        cells = sum(
            group.column(number).num_values for group in groups for number in range(group.num_columns)
        )
        if max(sum(group.total_byte_size for group in groups), BYTES_A_CELL * cells) > limit:
            raise too_large
        # Read as a dictionary, a repeated text can be measured before it is copied into each row.
        columns = [about.schema.column(number) for number in range(about.num_columns)]
        texts = [column.path for column in columns if column.physical_type == "BYTE_ARRAY"]
        total = 0
        for batch in ParquetFile(file, read_dictionary=texts).iter_batches(BATCH_ROWS):
            size = sum(map(unpacked_size, batch.columns))
            total += size
            if total > limit:
                raise too_large
            step = BATCH_ROWS if size <= BATCH_BYTES else 1
            for first in range(0, batch.num_rows, step):
                yield from batch.slice(first, step).to_pylist()
