import datetime
import zipfile

import openpyxl
import pytest

from sector_cli import UsageError
from sector_cli.bank import limits
from sector_cli.bank.reading import Hints, read_table
from tests.support import HEADERS


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def read(book, **hints):
    book.save("bank.xlsx")
    return read_table("bank.xlsx", Hints(**hints))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (500, "General", "500"),
        (0.1 + 0.2, "General", "0.3"),
        (1.1, "0.00", "1.10"),
        (2.675, "0.00", "2.68"),
        (0.155, "0.0%", "15.5%"),
        (0.5, "0%", "50%"),
        (7, "000", "007"),
        (24000, "#,##0", "24,000"),
        (1250.5, '"$"#,##0.00', "$1,250.50"),
        (-5, "#,##0_);[Red](#,##0)", "(5)"),
        (-5, "0", "-5"),
        (50, "#,##0.00\\ [$€-407]", "50.00 €"),
        (12, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$12.00"),
        (5551234, "000-0000", "555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (True, "General", "TRUE"),
        (datetime.date(2024, 3, 5), "d mmmm yyyy", "5 March 2024"),
        (datetime.date(2024, 3, 5), "dd/mm/yyyy", "05/03/2024"),
        (datetime.date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (datetime.time(17, 5), "h:mm AM/PM", "5:05 PM"),
        (datetime.timedelta(hours=26, minutes=3), "[h]:mm", "26:03"),
    ],
)
def test_values_read_as_the_user_sees_them(value, number_format, shown):
    book = workbook(HEADERS, ("q", value, "r"))
    book.active["B2"].number_format = number_format
    assert read(book).rows[0][1] == shown


def test_titles_margins_blank_rows_and_merged_cells():
    book = workbook(
        ["Weekly check"],
        [],
        [None, *HEADERS],
        [None, "q", "e", "r1"],
        [None, None, None, "r2"],
        [],
        [None, "p", "f", "r3"],
    )
    for merged in ("A1:D1", "B4:B5", "C4:C5"):
        book.active.merge_cells(merged)
    table = read(book)
    assert (table.headers, table.rows) == (list(HEADERS), [("q", "e", "r1"), ("q", "e", "r2"), ("p", "f", "r3")])


def test_the_sheet_is_found_or_asked_for():
    book = workbook(["Read me"])
    for title in ("March", "April"):
        sheet = book.create_sheet(title)
        sheet.append(HEADERS)
        sheet.append(("q", "e", title))
        if title == "March":
            assert read(book).rows[0][2] == "March"
    with pytest.raises(UsageError, match="--sheet"):
        read(book)
    assert read(book, sheet="april").rows[0][2] == "April"
    with pytest.raises(UsageError, match="Did you mean 'April'"):
        read(book, sheet="Apirl")


def test_a_formula_with_no_saved_value_is_not_taken_for_an_empty_cell():
    table = read(workbook(HEADERS, ("q", "e", "=1<2")))
    assert table.rows[0][2] == "=1<2"
    assert "C2" in table.remarks[0]


def test_a_zip_bomb_is_refused_unopened(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_UNPACKED_BYTES", 1_000_000)
    with zipfile.ZipFile("bank.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 5_000_000)
    with pytest.raises(UsageError, match="unpacks to 5 MB"):
        read_table("bank.xlsx")
