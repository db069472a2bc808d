"""How often `Cause` is right: python -m benchmarks.causes [--rows N] [--part held_out]

Each row is made from a case of the corpus by keeping, swapping or editing its context, so its cause is known. It prints
the table of docs/causes.md, and never a row.
"""

import logging
from collections import Counter
from collections.abc import Callable, Sequence

import sector_cli
from benchmarks.arguments import corpus_parser
from benchmarks.tables import heading, line
from sector_cli import Row
from training import topics
from training.contexts import cut, kept, swapped, updated
from training.topics import Case

CAUSES = ("retrieval", "generation", "bank")
KINDS: dict[str, tuple[str, Callable[[Case], Row | None]]] = {
    "Kept, with a faulty response": ("generation", kept),
    "Swapped for the closest other article": ("retrieval", swapped),
    "Without the answer's sentences": ("retrieval", cut),
    "With a new figure, which the response follows": ("bank", updated),
}


def causes_of_failures(rows: Sequence[Row]) -> list[str]:
    roles = ("question", "expected", "response", "context")
    found = sector_cli.evaluate([{role: getattr(row, role) for role in roles} for row in rows])
    return [cause for cause, verdict in zip(found.causes, found.verdicts, strict=True) if verdict == "fail"]


def main() -> None:
    arguments = corpus_parser(__doc__).parse_args()
    logging.disable(logging.WARNING)
    cases = [case for case in topics.cases(arguments.part) if case.row.expected]
    heading("Causes", "Context", "True cause", "Rows", "Failing", *(f"`{one}`" for one in CAUSES), "Empty", "Right")
    made = failing = right = 0
    for name, (cause, make) in KINDS.items():
        if rows := list(filter(None, map(make, cases)))[: arguments.rows]:
            told = Counter(causes_of_failures(rows))
            share = f"{told[cause] / told.total():.0%}" if told else ""
            line(name, f"`{cause}`", len(rows), told.total(), *(told[one] for one in (*CAUSES, "")), share)
            made, failing, right = made + len(rows), failing + told.total(), right + told[cause]
    line("All", "", made, failing, *[""] * 4, f"{right / failing:.0%}" if failing else "")


if __name__ == "__main__":
    main()
