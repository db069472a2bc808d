import logging
from typing import Any

import click

from sector_cli.cli import flags
from sector_cli.cli.command import Command
from sector_cli.cli.flags import file_flag, flag, switch

log = logging.getLogger(__name__)

_BOT = [
    flag("--url", metavar="URL", help="An OpenAI-compatible server; with --template, any JSON API."),
    flag("--model", metavar="NAME", help="The model to ask for."),
    flag("--system", metavar="TEXT", help="A system message."),
    switch("--stream", help="Ask for a streamed reply, to time its first token."),
    flag("--extra-body", metavar="JSON", help='Further fields of the request, as in {"temperature": 1}.'),
    flag("--template", metavar="JSON|FILE", help='The request\'s body, as in {"q": "{{question}}"}.'),
    flag("--answer-path", metavar="PATH", help="Where the reply has the answer, as in data.answer."),
    flag(
        "--context-path",
        multiple=True,
        metavar="PATH",
        help="Where it has contexts, as in sources.*.text; repeat for more.",
    ),
    flag("--retrieved-path", multiple=True, metavar="PATH", help="Where it has the passages' IDs, as in sources.*.id."),
    flag(
        "--tool-calls-path",
        multiple=True,
        metavar="PATH",
        help="Where it has tool calls, if not where OpenAI or Anthropic do.",
    ),
    flag("--stream-end", metavar="TEXT", help="What the last event of your own kind of stream contains."),
    flag("--session-url", metavar="URL", help="POST here first, to create each session."),
    flag("--session-template", metavar="JSON|FILE", help="That request's body. Default: {}."),
    flag("--session-path", metavar="PATH", help="Where its reply, or else the bot's, has the ID for {{session}}."),
    flag("--key-env", metavar="VARIABLE", help="Holds the bearer key. Default: SECTOR_EVAL_API_KEY."),
    flag("--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="${VARIABLE} is filled in."),
    flag("--command", metavar="COMMAND", help="Run this, with the question on its input."),
    flag("--concurrency", type=int, metavar="N", help="Calls at once. Default: 4."),
    flag("--timeout", type=float, metavar="SECONDS", help="For one try, to the last byte. Default: 60."),
    flag("--retries", type=int, metavar="N", help="Further tries after a temporary failure. Default: 3."),
    flag("--repeat", type=int, metavar="N", help="Ask each question N times, with a row for each try."),
    file_flag("--output", "-o", help="Default: answered.csv."),
    switch("--fresh", help="Ask every question, even after an unfinished run."),
]
_PARAMETERS = [
    flags.BANK,
    flags.RAW_CELLS,
    flags.QUIET,
    flags.CONFIG,
    *_BOT,
    *flags.READING,
]


@click.command("ask", cls=Command, params=_PARAMETERS)
def command(bank: str, quiet: bool, **given: Any) -> None:
    """Collect the chatbot's responses, ready for 'run'.

    The flags for the bot are also keys under [ask] in the configuration. Exits 3 if any call failed. The file is
    still written, and the same command then retries only those rows.
    """
    import statistics

    from sector_cli.bank.table import name_rows
    from sector_cli.cli.console import progress_bar, show
    from sector_cli.errors import ScoringError
    from sector_cli.text.display import counted
    from sector_cli.workflows.ask.answered import ERROR, NOTE
    from sector_cli.workflows.ask.asking import ask

    own = flags.take(_BOT, given)
    settings = flags.settings_from(given, ask=own)
    output, quiet = settings.ask.output, quiet or settings.ask.quiet
    with progress_bar("Asking", quiet) as progress:
        asked = ask(bank, settings, progress)
    if noted := [number for number, answer in asked.answers.items() if answer.note]:
        first = asked.answers[noted[0]].note
        log.warning("There is a note under '%s' in %s. The first: %s.", NOTE, name_rows(noted), first)
    if asked.errors:
        kept = "" if asked.written == output else f"No call worked, so {output} is left as it was. "
        raise ScoringError(
            f"The call failed for {name_rows(list(asked.errors))}. The first error: "
            f"{next(iter(asked.errors.values()))}\n"
            f"{kept}{asked.written} has {counted(len(asked.answers), 'answer')}, and each error under '{ERROR}'. "
            "Run again to retry those rows."
        )
    if not quiet:
        latency = statistics.median([answer.seconds for answer in asked.answers.values()] or [0])
        wrote = f"Wrote {counted(len(asked.answers), 'response')} to {output} (median {latency:.2f} s)."
        show([f"{wrote} Next: sector-eval run {output}"])
