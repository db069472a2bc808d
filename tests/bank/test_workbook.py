import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.xml.constants import SHEET_MAIN_NS

from sector_cli import UsageError
from sector_cli.bank import limits
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import read_table
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings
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


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (500, '[>=1000000]0.0,,"M";[>=1000]0,"K";0', "500"),
        (2500, '[>=1000000]0.0,,"M";[>=1000]0,"K";0', "2500"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "5551234"),
        (150000, "[>=10000000]##\\,##\\,##\\,##0;[>=100000]##\\,##\\,##0;##,##0", "150000"),
        (1.5, "# ?/8", "1.5"),
        (1.5, "?/?", "1.5"),
        (12345, "##0.0E+0", "12345"),
        (12, "[DBNum1]General", "12"),
        (1234.5, "#,##0,.0", "1234.5"),
        (-5, "0;[Red]0", "-5"),
        (-5, "0.00;@", "-5.00"),
        (-5, ";;;", "-5"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "0"),
        (1500000, '0.0,,"M"', "1.5M"),
        (datetime.date(2024, 3, 5), "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 5, 2024"),
        (datetime.date(2024, 3, 5), "[$-407]d. mmmm yyyy", "2024-03-05"),
        (datetime.date(2024, 3, 5), "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024-03-05"),
        (datetime.date(2024, 3, 5), '[$-411]ggge"年"m"月"d"日"', "2024-03-05"),
        (datetime.time(17, 5), "h:mm A/P", "17:05:00"),
        (datetime.timedelta(minutes=2), "[ss]", "0:02:00"),
    ],
)
def test_a_format_that_is_not_wholly_understood_gives_the_plain_value(value, number_format, shown):
    book = workbook(HEADERS, ("q", value, "r"))
    book.active["B2"].number_format = number_format
    assert read(book).rows[0][1] == shown


@pytest.mark.parametrize("visible", ["Bot Response", "Actual Result", "Answer", "Chatbot Response"])
def test_a_hidden_column_gives_way_to_a_visible_one(visible):
    book = workbook((None, *HEADERS, "Notes", visible), (None, "q", "e", "stale", "n", "fresh"))
    book.active.column_dimensions.group("D", "E", hidden=True)
    book.save("bank.xlsx")
    bank = load_bank("bank.xlsx", Settings())
    assert bank.row(0).response == "fresh" and "stale" in bank.table.rows[0]
    assert "not the hidden 'Chatbot Response'" in bank.table.remarks[0]


def test_a_hidden_column_with_no_rival_and_hidden_rows_are_read_aloud():
    book = workbook((*HEADERS, "Context"), ("q", "e", "r", "c"), ("p", "f", "s", "d"))
    book.active.column_dimensions["D"].hidden = True
    book.active.row_dimensions[3].hidden = True
    book.save("bank.xlsx")
    bank = load_bank("bank.xlsx", Settings())
    assert [row.context for row in bank] == ["c", "d"]
    assert "hides its row 3" in bank.table.remarks[0] and "hidden column 'Context'" in bank.table.remarks[1]


def test_a_hidden_response_is_not_taken_while_a_visible_column_speaks_of_a_bot():
    book = workbook((*HEADERS, "New bot, May"), ("q", "e", "stale", "fresh"))
    book.active.column_dimensions["C"].hidden = True
    book.save("bank.xlsx")
    with pytest.raises(UsageError, match="--response-column 'New bot, May'"):
        load_bank("bank.xlsx", Settings())


@pytest.mark.parametrize("inline", [False, True])
def test_text_that_is_struck_through(inline):
    with xlsxwriter.Workbook("bank.xlsx", {"constant_memory": inline}) as book:
        sheet, struck, bold = book.add_worksheet(), book.add_format({"font_strikeout": 1}), book.add_format({"bold": 1})
        sheet.write_row(0, 0, HEADERS)
        sheet.write_rich_string("A2", "Is it ", bold, "not", " open?")
        sheet.write_rich_string("B2", "Open at ", struck, "eight", " nine")
        sheet.write_rich_string("C2", "Old. ", bold, "New.", struck)  # The first run has the cell's own font.
        sheet.write_row(2, 0, ("Fee?", 5, "Five"), struck)
    table = read_table("bank.xlsx")
    assert table.rows == [["Is it not open?", "Open at nine", "New."], ["Fee?", "5", "Five"]]
    assert "left out of B2, C2" in table.remarks[0] and "struck through in A3, B3, C3" in table.remarks[1]


@pytest.mark.parametrize(
    ("name", "members", "kind"),
    [
        ("bank.ods", ["mimetype", "content.xml"], "an OpenDocument file"),
        ("bank.xlsx", ["mimetype", "content.xml"], "an OpenDocument file"),
        ("bank.xlsb", ["[Content_Types].xml", "xl/workbook.bin"], "not an XLSX workbook"),
        ("bank.numbers", ["Index/Document.iwa"], "not an XLSX workbook"),
    ],
)
def test_other_spreadsheets_are_to_be_saved_as_xlsx(cli, name, members, kind):
    with zipfile.ZipFile(name, "w") as archive:
        for member in members:
            archive.writestr(member, "")
    error = cli("check", name, code=2).err
    assert kind in error and "save it as .xlsx" in error


@pytest.mark.parametrize("content", [b"\xd0\xcf\x11\xe0\xa1\xb1", b"<html><table><tr>", b'<?xml version="1.0"?>\n<W>'])
def test_an_xls_file_is_to_be_saved_as_xlsx(cli, content):
    Path("bank.xls").write_bytes(content)
    assert "save it as .xlsx" in cli("check", "bank.xls", code=2).err


def with_sheet_data(rows, after=""):
    """A workbook whose sheet has this XML, as programs other than Excel write it."""
    book = workbook(HEADERS)
    book.active["A1"].number_format = "yyyy-mm-dd"  # Style 1.
    book.save("plain.xlsx")
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in HEADERS)
    sheet = f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData><row>{header}</row>{rows}</sheetData>{after}</worksheet>'
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("bank.xlsx", "w") as archive:
        for member in plain.namelist():
            archive.writestr(member, sheet if member.endswith("sheet1.xml") else plain.read(member))
    return read_table("bank.xlsx")


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ('<c t="str"><f>A1</f><v>saved</v></c>', "saved"),
        ('<c t="str"><f>""</f><v></v></c>', ""),
        ("<c><f>1+1</f><v>2</v></c>", "2"),
        ('<c t="e"><v>#N/A</v></c>', "#N/A"),
        ('<c t="b"><v>0</v></c>', "FALSE"),
        ("<c><v>1E3</v></c>", "1000"),
        ("<c><v>12345678901234567890</v></c>", "12345678901234567890"),
        ('<c s="1" t="d"><v>2024-03-05T00:00:00</v></c>', "2024-03-05"),
        ('<c s="1"><v>45356</v></c>', "2024-03-05"),
        ('<c s="1"><v>99999999</v></c>', "#VALUE!"),
        ('<c t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is></c>', "東京"),
        ('<c t="inlineStr"/>', ""),
    ],
)
def test_each_kind_of_cell_in_a_sheet_that_numbers_no_row_or_cell(cell, shown):
    assert list(with_sheet_data(f"<row><c><v>1</v></c>{cell}<c><v>3</v></c></row>").rows[0]) == ["1", shown, "3"]


def test_a_range_merged_to_the_end_of_the_sheet_fills_only_the_rows_that_there_are():
    rows = '<row r="2"><c r="B2"><v>1</v></c><c r="C2"><v>2</v></c></row><row r="9"><c r="B9"><v>3</v></c></row>'
    table = with_sheet_data(rows, '<mergeCells><mergeCell ref="C2:XFD1048576"/></mergeCells>')
    assert [list(row) for row in table.rows] == [["", "1", "2"], ["", "3", "2"]]
