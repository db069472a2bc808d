"""Finding the header row, and the column that holds the bot's words."""

import random

import pytest

from sector_cli import UsageError
from sector_cli.bank.hints import Hints
from sector_cli.bank.reading import frame_to_table, read_table
from sector_cli.workflows.common.loading import load_bank
from sector_cli.workflows.common.settings.schema import Settings
from tests.support import HEADERS, read_rows, write_bank

EXACT = ("-m", "exact_match", "--pass-if", "exact_match.score>=1")
ROWS = [("Fee?", "Five", "Six"), ("Hours?", "Nine", "Nine")]


def mapping(*headers, **columns):
    bank = write_bank([[f"text {place}" for place in range(len(headers))]], headers=headers)
    return load_bank(bank, Settings(columns=columns)).mapping


@pytest.mark.parametrize(
    "headers",
    [
        ("Question", "Expected Result", "Actual Result"),
        ("Question", "Answer", "Bot Reply"),
        ("Question", "Answer", "Chatbot Output"),
        ("Question", "Expected", "System Answer"),
        ("Question", "Gold Response", "rag_answer"),
        ("Question", "Expected Answer", "Model Answer"),
        ("Question", "Model Answer", "Chatbot Response"),
        ("User Message", "Expected Reply", "Reply"),
        ("Pregunta", "Respuesta esperada", "Respuesta del chatbot"),
        ("Pregunta", "Respuesta correcta", "Respuesta"),
        ("Frage", "Erwartet", "Antwort"),
        ("Frage", "Erwartete Antwort", "Chatbot-Antwort"),
        ("Frage", "Antwort", "Antwort des Bots"),
        ("Question", "Réponse attendue", "Réponse du chatbot"),
        ("Question", "Reponse attendue", "Reponse"),
        ("प्रश्न", "अपेक्षित उत्तर", "चैटबॉट का उत्तर"),
        ("सवाल", "सही जवाब", "जवाब"),
    ],
)
def test_ordinary_names_are_read_in_any_order(headers):
    shuffled = random.Random(str(headers)).sample(headers, 3)
    assert mapping(*shuffled) == dict(zip(("question", "expected", "response"), headers, strict=True))


@pytest.mark.parametrize("vague", ["Answer", "Model Answer", "Summary"])
def test_a_named_reply_is_the_response(vague):
    assert mapping("Question", vague, "Context", "Bot Reply")["response"] == "Bot Reply"


@pytest.mark.parametrize("vague", ["Answer", "Model Answer", "Summary", "Antwort"])
@pytest.mark.parametrize("other", ["What the bot said", "Reply (v2)", "raw_output", "SupportBot", "gpt-4o"])
@pytest.mark.parametrize("beside", ["Context", "Expected Answer"])
def test_a_vague_name_is_not_taken_while_another_speaks_of_a_bot(vague, other, beside):
    with pytest.raises(UsageError, match="--response-column") as refusal:
        mapping("Question", beside, vague, other)
    assert all(f"'{header}'" in str(refusal.value) for header in ("Question", beside, vague, other))
    assert mapping("Question", beside, vague, other, response=vague)["response"] == vague


@pytest.mark.parametrize("other", ["response_time_ms", "Output Tokens", "Bot Version", "Both Checked", "Ideal"])
def test_a_measure_is_no_rival(other):
    assert mapping("Question", "Expected Answer", "Answer", other)["response"] == "Answer"


def test_two_vague_names_are_a_tie():
    with pytest.raises(UsageError, match=r"'Answer' .* and 'Model Answer'"):
        mapping("Question", "Answer", "Model Answer")


def test_translations_and_testers_results_do_not_displace_the_usual_names():
    usual = ("Query", "Ground Truth", "Response")
    assert tuple(mapping("Pregunta", "उत्तर", "Expected Result", "Actual Result", *usual).values()) == usual


@pytest.mark.parametrize("header", ["Document", "Source Documents"])
@pytest.mark.parametrize(
    "names",
    [
        ("fees.pdf", "Opening hours 2024.DOCX"),
        ("docs/fees.md", ""),
        ("fees.pdf, p. 3", "https://example.com/hours"),
        ("['a.txt', 'b.txt']", "a.pdf; b.pdf"),
    ],
)
def test_file_names_are_no_context(header, names):
    bank = write_bank([(*row, name) for row, name in zip(ROWS, names, strict=True)], headers=(*HEADERS, header))
    loaded = load_bank(bank, Settings())
    assert "context" not in loaded.roles and loaded.table.column(3) == list(names)
    assert load_bank(bank, Settings(columns={"context": header})).roles["context"] == 3


def test_a_document_of_text_is_the_context():
    bank = write_bank([("It is five.", "The fee is five, as fees.pdf says.")], headers=("Summary", "Document"))
    assert load_bank(bank, Settings()).mapping == {"response": "Summary", "context": "Document"}


def test_positions_are_not_looked_for_among_the_cells(cli):
    rows = [*ROWS, ("Bags?", "2", "3"), ("1", "2", "2"), ("Which port?", "Output", "Output")]
    bank = write_bank(rows, headers=("Spørsmål", "Fasit", "Svar"))
    cli("run", bank, *EXACT, "--question-column", "#1", "--expected-column", "#2", "--response-column", "#3")
    assert [row["Verdict"] for row in read_rows()] == ["fail", "pass", "fail", "pass", "pass"]


@pytest.mark.parametrize("suffix", ["", "Notes"])
@pytest.mark.parametrize(
    "upper", [("Input", "Reference", "Output"), ("Input", "", "Output"), ("Frage", "Erwartet", "Antwort"), HEADERS]
)
def test_the_lower_of_two_headers_is_the_header(upper, suffix):
    table = read_table(write_bank([(*HEADERS, suffix), *((*row, "") for row in ROWS)], headers=(*upper, suffix)))
    assert (tuple(table.headers[:3]), [row[:3] for row in table.rows]) == (HEADERS, ROWS)
    assert "Left out 1 row above the header" in table.remarks[0]


def test_a_first_row_that_only_resembles_a_header_is_kept_and_remarked_on():
    rows = [("Which jack is red?", "Input", "Output"), *ROWS]
    table = read_table(write_bank(rows))
    assert table.rows == rows
    assert "second header" in table.remarks[0]


def test_an_earlier_result_in_which_a_header_was_scored_keeps_its_own_header():
    headers = ("Input", "Reference", "Output", "Exact Match", "Verdict")
    assert tuple(read_table(write_bank([(*HEADERS, "0.0", "fail")], headers=headers)).headers) == headers


def test_the_header_of_a_second_file_joined_to_the_first_is_left_out():
    table = read_table(write_bank([*ROWS, ("\ufeffquestion", *HEADERS[1:]), *ROWS]), Hints())
    assert table.rows == ROWS * 2
    assert "repeated in row 3" in table.remarks[0]


def test_a_dataframe_keeps_every_row():
    table = frame_to_table([dict(zip(HEADERS, row, strict=True)) for row in (*ROWS, HEADERS)])
    assert len(table.rows) == 3 and "repeated in row 3" in table.remarks[0]
