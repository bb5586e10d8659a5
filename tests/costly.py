"""Small files that would cost a great deal to read. `benchmarks/costs.py` times them."""

import io
import zipfile

import openpyxl
import pyarrow
from openpyxl.styles import Font
from pyarrow.parquet import write_table

ARTICLE = "The ferry to Inchmoor will run twice a day from May."


def workbook(change=lambda sheet: None):
    """One article, after `change` has been made to its sheet."""
    book = openpyxl.Workbook()
    book.active.append(["id", "article"])
    book.active.append(["a", ARTICLE])
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_row(content, cells, sheet="xl/worksheets/sheet1.xml"):
    """The workbook with one more row, whose XML comes in pieces."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            before, end, after = old.read(name).partition(b"</sheetData>")
            with new.open(name, "w") as part:
                part.write(before)
                if name == sheet:
                    part.writelines([b'<row r="900">', *cells, b"</row>"])
                part.write(end + after)
    return file.getvalue()


def ten_million_cells(content, sheet="xl/worksheets/sheet1.xml"):
    return with_row(content, [b"<c/>" * 10**5] * 100, sheet)


def one_huge_cell(megabytes):
    return with_row(workbook(), [b'<c t="inlineStr"><is><t>', *[b"a" * 2**20] * megabytes, b"</t></is></c>"])


def bold_far_down():
    def change(sheet):
        sheet["A100000"].font = Font(bold=True)

    return workbook(change)


def data_on_the_last_row():
    def change(sheet):
        sheet["A1048576"], sheet["B1048576"] = "z", "The old mill at Dray has been sold."

    return workbook(change)


def reference_in_column_303():
    def change(sheet):
        sheet.cell(1, 303, "reference")
        sheet.cell(2, 303, "A ferry will run.")

    return workbook(change)


def parquet(text=ARTICLE, rows=1):
    column = pyarrow.DictionaryArray.from_arrays([0] * rows, [text])
    write_table(
        pyarrow.table({"article": column}), file := io.BytesIO(), compression="zstd", store_schema=False
    )
    return file.getvalue()


def repeated_text():
    return parquet("a" * 4 * 2**20, 1000)


def quoted_article(characters):
    return f'id,article\na,"{"word " * (characters // 5)}"\n'.encode()
