"""A message offers a flag only for the file that the flag reaches."""

from pathlib import Path

import openpyxl
import pytest

from tests.support import EXACT, HEADERS, write_bank

TOP = ",".join(HEADERS).encode() + b"\n"


def two_sheets():
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Later")):
        sheet.append(HEADERS)
        sheet.append(["Where?", "Paris", "Paris"])
    book.save("odd.xlsx")
    return "odd.xlsx"


def saved(content):
    Path("odd.csv").write_bytes(content)
    return "odd.csv"


def unquoted_comma():
    return saved(TOP + b"Where?,Paris,Paris, France\n")


def code_page():
    return saved(TOP + "Where?,Paris,Le café préféré des élèves est fermé à côté\n".encode("cp1252"))


@pytest.mark.parametrize(
    ("make", "flag", "advice", "code"),
    [
        (two_sheets, "--sheet", "as a file of its own", 2),
        (unquoted_comma, "--delimiter", "Put quotes around", 2),
        (code_page, "--encoding", "Save it as CSV UTF-8", 0),
    ],
)
def test_only_the_bank_is_offered_a_flag(cli, make, flag, advice, code):
    odd = make()
    assert flag in cli("run", odd, *EXACT, code=code).err
    bank = write_bank([("Where?", "Paris")], headers=HEADERS[:2])
    message = cli("run", bank, "--responses", odd, *EXACT, code=code).err
    assert advice in message and flag not in message


@pytest.mark.parametrize("option", ["--baseline", "--reviews"])
@pytest.mark.parametrize(("make", "flag"), [(two_sheets, "--sheet"), (unquoted_comma, "--delimiter")])
def test_a_baseline_and_reviews_are_offered_none(cli, option, make, flag):
    odd = make()
    message = cli("run", write_bank([("Where?", "Paris", "Paris")]), option, odd, *EXACT, code=2).err
    assert odd in message and flag not in message
