"""A bot's answer, and where a reply has it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sector_cli.bank.tool_calls import as_json
from sector_cli.text.surrogates import encodable

_UNDECODED = "some of the reply was not valid text, and stands as \ufffd"


@dataclass(frozen=True)
class BotAnswer:
    text: str
    seconds: float = 0.0
    context: str = ""
    #: Seconds to the first piece of text, in a stream.
    first_token: float | None = None
    note: str = ""
    #: The cells of `Retrieved` and `Tool Calls`. The second is empty where there was no call.
    retrieved: str = ""
    tool_calls: str = ""

    def with_note(self, note: str) -> "BotAnswer":
        return replace(self, note="; ".join(filter(None, (self.note, note))))

    def after(self, seconds: float) -> "BotAnswer":
        """As it was for one who first waited that long for tries that failed."""
        first_token = None if self.first_token is None else self.first_token + seconds
        return replace(self, seconds=self.seconds + seconds, first_token=first_token)

    def noting_bad_text(self) -> "BotAnswer":
        return self.with_note(_UNDECODED) if "\ufffd" in self.text else self


@dataclass(frozen=True)
class Reply:
    answer: BotAnswer
    #: The ID that the bot gave to the conversation.
    session: str | None = None


@dataclass(frozen=True)
class ReplyShape:
    """Where the user says that a reply has things. None means the usual place."""

    answer_path: str | None = None
    context_paths: Sequence[str] = ()
    #: Text that the last event of a whole stream has.
    stream_end: str | None = None
    session_path: str | None = None
    retrieved_paths: Sequence[str] = ()
    tool_calls_paths: Sequence[str] = ()

    @property
    def names_a_place(self) -> bool:
        """The reply must then be JSON."""
        return any(
            (self.answer_path, self.context_paths, self.session_path, self.retrieved_paths, self.tool_calls_paths)
        )


def ids_text(found: Sequence[Any]) -> str:
    """`found` has a value for each path: a list of IDs, or one. A number becomes its digits."""
    ids = [item for value in found for item in (value if isinstance(value, list) else [value]) if item is not None]
    return as_json([str(item) if isinstance(item, int | float) else item for item in ids]) if found else ""


def context_text(found: Sequence[Any]) -> str:
    """`found` has a value for each path. Those of several paths make one list."""
    if len(found) == 1:
        context = found[0]
    else:
        context = [item for value in found if value for item in (value if isinstance(value, list) else [value])]
    if not isinstance(context, str):
        context = json.dumps(context, ensure_ascii=False) if context else ""
    return encodable(str(context))
