"""The progress bars of `draft`."""

import json
import os
import pty
import subprocess
from collections import defaultdict
from contextlib import nullcontext, suppress
from itertools import pairwise

import pytest

from sector_cli.workflows.common.settings.schema import load_settings
from sector_cli.workflows.draft.drafting import draft_bank
from tests.sources.documents import articles, chat, log, write
from tests.support import COMMAND, write_bank

TALKS = [chat(f"Do you sell {('hats', 'socks')[n % 2]}?", "We do. " * 100) for n in range(500)]
MESSAGES = [message for talk in TALKS for message in talk]
LOGS = {
    "json lines": lambda: [log(*TALKS)],
    "json": lambda: [write("log.json", json.dumps(MESSAGES))],
    "csv": lambda: [write_bank([one.values() for one in MESSAGES], "log.csv", ("Role", "Content"))],
    "two logs": lambda: [log(*TALKS), log(*MESSAGES, name="more.jsonl")],
}


def moves(paths, logs):
    """By each bar's unit, all that it showed."""
    shown = defaultdict(list)
    settings = load_settings(None, {"draft": {"log": logs, "twins": "words"}})
    draft_bank(paths, settings, lambda label, unit: nullcontext(lambda *move: shown[unit].append(move)))
    return shown


@pytest.mark.parametrize("form", LOGS)
def test_the_bar_moves_in_small_steps_through_a_log(form):
    shown = moves([], LOGS[form]())["percent"]
    assert shown[0][0] <= 2 and shown[-1] == (100, 100)
    assert {later - earlier for (earlier, _), (later, _) in pairwise(shown)} <= {0, 1, 2}


def test_the_other_bars_count_documents_and_distinct_messages():
    shown = moves([articles()], [log(*TALKS)])
    assert shown["documents"] == shown["messages"] == [(1, 2), (2, 2)]


@pytest.mark.parametrize(("flags", "is_shown"), [((), True), (("-q",), False)])
def test_a_terminal_shows_the_bars_unless_it_is_quiet(flags, is_shown):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "draft", articles(), "--log", log(*TALKS), "--twins", "words", *flags]
    environment, drawn = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}, b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment) as drafting:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Linux ends a terminal with an error.
            while piece := terminal.read(4096):
                drawn += piece
    assert drafting.returncode == 0
    assert [text in drawn for text in (b"documents", b"Reading logs", b"100/100", b"Sorting")] == [is_shown] * 4
