from tests.support import write_bank


def test_each_fault_is_named_with_its_rows(cli):
    bank = write_bank(
        [
            ("Fee?", "Five", "Sorry"),
            ("fee", "Six", "Sorry"),
            ("Hours?", "", "sorry"),
            ("Name?", "दुकान", "Sorry"),
            ("Where?", "cafÃ©", "Sorry"),
            ("Why?", "long " * 1000, "Sorry"),
        ]
    )
    out = cli("check", bank).out
    for fault in (
        "expected = 'Expected Answer'",
        "different expected answers in rows 1 and 2",
        "is empty in row 3",
        "different scripts in row 4",
        "wrong encoding) in row 5",
        "characters) in row 6",
        "All 6 responses are the same",
    ):
        assert fault in out
    cli("check", bank, "--strict", code=1)


def test_a_clean_bank_passes_strict(cli):
    assert "No faults" in cli("check", write_bank([("Où ?", "Là\xa0»", "São Paulo"), ("b", "c", "d")]), "--strict").out


def test_the_hindi_bank(cli, shared):
    out = cli("check", shared / "banks" / "ramayana_hindi.csv").out
    assert "rows 7 and 58" in out and "rows 28 and 52" in out
