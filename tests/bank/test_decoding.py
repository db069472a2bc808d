from pathlib import Path

import pytest

from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import read_table
from tests.support import HEADERS

WESTERN = [
    ("Where is it?", "In the café", "By the café"),
    ("Fee?", "€5", "It’s £4 – “cheap”"),
    ("Où est la gare ?", "Près de l'hôtel", "À côté du marché"),
    ("¿Cuándo abren?", "Mañana a las nueve", "Abrimos mañana"),
    ("Wie groß ist das Paket?", "Höchstens 5 kg", "Für Sie 5 kg"),
    ("Onde fica a estação?", "Em São Paulo", "Não sei"),
    ("Hvor ligger butikken?", "På Ærø", "I København"),
    ("How warm?", "20°C", "About 20°C"),
]
FOREIGN = [
    ("cp1250", ("Kdy přijde zboží?", "Zboží doručíme během čtyř dnů.", "Přijde příští týden.")),
    ("cp1250", ("Ile kosztuje przesyłka?", "Przesyłka kosztuje pięć złotych.", "Wysyłka jest bezpłatna.")),
    ("cp1251", ("Когда вы работаете?", "Магазин открывается в девять часов утра каждый день", "Не знаю.")),
    ("cp1253", ("Πότε ανοίγετε;", "Το κατάστημα ανοίγει στις εννέα το πρωί", "Δεν ξέρω.")),
    ("gbk", ("你们几点开门？", "商店每天早上九点开门。", "我不知道。")),
    ("cp950", ("你們幾點開門？", "商店每天早上九點開門。", "我不知道。")),
    ("cp932", ("何時に開きますか？", "店は毎朝九時に開きます。", "わかりません。")),
    ("cp949", ("몇 시에 문을 엽니까?", "가게는 아침 아홉 시에 엽니다.", "모릅니다.")),
]
PLAIN = ("When do you open?", "At nine in the morning.", "We open at nine.")


def read(rows, saved_as, **hints):
    text = "".join(",".join(row) + "\r\n" for row in (HEADERS, *rows))
    Path("bank.csv").write_bytes(text.encode(saved_as))
    return read_table("bank.csv", Hints(**hints))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_right_in_two_lines_and_needs_no_remark(encoding):
    for row in (PLAIN, *WESTERN, *(row for _, row in FOREIGN)):
        table = read([row], encoding)
        assert (table.rows, table.remarks) == ([row], [])


@pytest.mark.parametrize("row", WESTERN)
def test_windows_1252_is_right_in_two_lines(row):
    table = read([row], "cp1252")
    assert table.rows == [row]
    assert "--encoding" in table.remarks[0]


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize(("encoding", "row"), FOREIGN)
def test_a_bank_in_its_own_code_page(encoding, row, rows):
    table = read([row] * rows, encoding)
    assert table.rows == [row] * rows
    assert "--encoding" in table.remarks[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    assert read([*[PLAIN] * 6_000, WESTERN[0]], encoding).rows[-1] == WESTERN[0]


def test_a_wrong_guess_shows_in_the_words_of_its_remark():
    """The first word with an accent, "Kolik stojí", is the same in both code pages."""
    rows = [*[PLAIN] * 6_000, ("Kolik stojí taxi?", "Čtyři sta měsíčně", "Nevím")]
    assert "'Ètyøi'" in read(rows, "cp1250").remarks[0]
    assert read(rows, "cp1250", encoding="cp1250").rows == rows


def test_mixed_encodings_are_announced():
    Path("bank.csv").write_bytes("Question,Expected\nनमस्ते,a\n".encode() + b"caf\xe9,b\n")
    (remark,) = read_table("bank.csv").remarks
    assert "not valid UTF-8" in remark and "mixes two" in remark


def test_a_page_of_html_in_a_cell_does_not_name_the_encoding():
    row = ("Où ?", "Là", "<meta charset=windows-1251> Bad gateway")
    assert read([row], "utf-8").rows == [row]


def test_the_czech_bank(shared):
    table = read_table(shared / "faults" / "files" / "czech_1250.csv")
    assert "ř" in table.rows[0][0] and "cp1250" in table.remarks[0] and "ř" in table.remarks[0]
