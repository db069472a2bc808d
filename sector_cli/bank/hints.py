"""What the user said about a file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Hints:
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    #: Headers that they named, which help to find the header row.
    named: Sequence[str] = ()
    #: --encoding, --delimiter and --sheet reach the bank alone, so a message about another file must not offer them.
    is_bank: bool = True

    def or_flag(self, flag: str) -> str:
        """The end of a piece of advice, where a flag is another way out."""
        return f", or give {flag}" if self.is_bank else ""
