"""A chat log as a bank: a row for each turn, with what the user said, the bot's reply and what the bot looked up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sector_cli.bank.names import Role, key, meaning_of, own_header
from sector_cli.bank.progress import Watcher, watched
from sector_cli.bank.table import Table, free_name
from sector_cli.bank.tool_calls import ToolCall, as_cell, as_json
from sector_cli.errors import UsageError
from sector_cli.sources.messages import (
    PASSAGE_KEYS,
    SPEAKER_KEYS,
    SPEAKERS,
    TEXT_KEYS,
    LoggedPassage,
    Message,
    messages_in,
    messages_of,
    objects_in,
    parsed_list,
    passages_in,
    sources_in,
)
from sector_cli.text.display import counted, shorten

SYSTEM = "System Message"
# Headers, the likeliest first.
_MESSAGES = "messages requestmessages bodymessages requestbodymessages conversations conversation".split()
_CHOICES = "choices responsechoices responsebodychoices".split()
_CONVERSATION = "conversationid sessionid chatid threadid dialogueid conversation session thread".split()
#: The places of the context, the tool calls and the system message among the columns of a bank.
_MAY_BE_ABSENT = (3, 4, 5)
_OF_THE_LAST_TURN = ("expected", "must_contain", "must_not_contain", "rubric", "retrieved", "relevant", "latency")


@dataclass(slots=True)
class _Turn:
    system: str
    cells: Sequence[str]
    said: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    sources: list[LoggedPassage] | None = None
    results: list[LoggedPassage] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)


@dataclass(frozen=True)
class _Log:
    conversations: dict[str, list[Message]]
    #: The columns that the messages were read from. The others are carried through.
    used: set[int | None]
    #: Whether a row of the file is a whole conversation.
    is_nested: bool


def as_bank(table: Table, unanswered: bool, watcher: Watcher | None = None) -> Table | None:
    """None where the table is no log. `unanswered` keeps the turns that got no reply."""
    log = _log_of_conversations(table, watcher) or _log_of_messages(table, watcher)
    if log is None:
        return None
    carried = [index for index in range(len(table.headers)) if index not in log.used]
    roles: tuple[Role, ...] = ("conversation", "question", "response", "context", "tool_calls")
    headers = [*map(own_header, roles), SYSTEM]
    for index in carried:
        headers.append(free_name(table.headers[index], headers))
    last_only = {index for index in carried if log.is_nested and _role_of(table.headers[index]) in _OF_THE_LAST_TURN}
    rows: list[Sequence[str]] = []
    left_out = 0
    for name, messages in log.conversations.items():
        turns, context = _turns(messages), ""
        for turn in turns:
            if turn.sources is not None or turn.results:
                passages = [*(turn.sources or ()), *turn.results]  # In this order, [1] is the first source.
                context = as_json(passages) if passages else ""
            own = ("" if index in last_only and turn is not turns[-1] else turn.cells[index] for index in carried)
            if turn.replies or unanswered:
                said, calls = "\n".join(filter(None, turn.said)), as_cell(turn.calls) if turn.calls else ""
                rows.append((name, said, "\n\n".join(turn.replies), context, calls, turn.system, *own))
            else:
                left_out += 1
    remarks = list(_remarks(table.name, log, left_out))
    if not rows:
        raise UsageError(" ".join([f"{table.name} is a chat log with no turn to read.", *remarks]))
    remarks = [*table.remarks, *remarks]
    bank = replace(table, headers=headers, rows=rows, remarks=remarks, hidden=set(), is_chat_log=True)
    bank.keep_columns(
        [index for index in range(len(headers)) if index not in _MAY_BE_ABSENT or any(bank.column(index))]
    )
    return bank


def _remarks(name: str, log: _Log, unanswered: int) -> Iterator[str]:
    if unanswered:
        yield f"Left out {counted(unanswered, 'turn')} of {name} that got no reply."
    speakers = Counter(message.speaker for messages in log.conversations.values() for message in messages)
    if others := [speaker for speaker in speakers if speaker not in SPEAKERS.values()]:
        listed = ", ".join(f"'{shorten(speaker, 30)}'" for speaker in others[:5])
        total = counted(sum(speakers[speaker] for speaker in others), "message")
        yield f"Left out {total} of {name} from neither 'user' nor 'assistant': {listed}."


def _turns(messages: Sequence[Message]) -> list[_Turn]:
    """What the bot says before the user has spoken is a greeting, and no reply."""
    turns: list[_Turn] = []
    system = ""
    for message in messages:
        if message.speaker == "system":
            system = message.text
        elif message.speaker == "user":  # Even a picture with no words opens a turn.
            if not turns or turns[-1].replies:
                turns.append(_Turn(system, message.cells))
            turns[-1].said.append(message.text)
        elif turns and message.speaker == "tool" and message.text.strip():
            turns[-1].results += passages_in(message.text)
        elif turns and message.speaker == "bot" and message.text.strip():
            turns[-1].replies.append(message.text)
            turns[-1].cells, turns[-1].system = message.cells, system
        if turns and message.sources is not None:
            turns[-1].sources = [*(turns[-1].sources or ()), *message.sources]
        if turns:
            turns[-1].calls += message.calls
    return turns


def _log_of_messages(table: Table, watcher: Watcher | None) -> _Log | None:
    """A row for each message."""
    text = _column(table, TEXT_KEYS)
    columns = (_column(table, [name]) for name in SPEAKER_KEYS)
    speaker = next((index for index in columns if index is not None and _has_speakers(table.column(index))), None)
    others = {_role_of(header) for index, header in enumerate(table.headers) if index != text}
    if text is None or speaker is None or others & {"question", "expected", "response", "answer"}:
        return None
    named, called = _column(table, _CONVERSATION), _column(table, ["toolcalls"])
    looked_up = _columns_of_sources(table)
    conversations: dict[str, list[Message]] = {}
    name = "1"
    for row in watched(table.rows, watcher):
        name = (row[named].strip() if named is not None else "") or name
        sources = sources_in(row[index] for index in looked_up)
        parts = parsed_list(row[text]) if row[text].startswith('[{"') else None
        content = parts if isinstance(parts, list) and all("type" in part for part in objects_in(parts)) else row[text]
        calls = parsed_list(row[called]) if called is not None and row[called] else None
        conversations.setdefault(name, []).extend(messages_of(row[speaker], content, sources, calls, row))
    return _Log(conversations, {text, speaker, named, called, *looked_up}, is_nested=False)


def _log_of_conversations(table: Table, watcher: Watcher | None) -> _Log | None:
    """A row for each conversation, or for each call of the model."""
    columns = (_column(table, [name]) for name in _MESSAGES)
    listed = next((index for index in columns if index is not None and _holds_messages(table.column(index))), None)
    if listed is None or "question" in map(_role_of, table.headers):
        return None
    choices = _column(table, _CHOICES)
    named = _column(table, [*(name for name in _CONVERSATION if name != key(table.headers[listed])), "id"])
    replies = [i for i, header in enumerate(table.headers) if _role_of(header) in ("response", "answer")][:1]
    looked_up = _columns_of_sources(table)
    conversations: dict[str, list[Message]] = {}
    for number, row in enumerate(watched(table.rows, watcher), 1):
        if (objects := parsed_list(row[listed] or "[]")) is None:
            raise UsageError(f"In row {number} of {table.name}, '{table.headers[listed]}' is no list of messages.")
        messages = [message for one in objects_in(objects) for message in messages_in(one, row)]
        added = [] if choices is None else [one.get("message") for one in objects_in(parsed_list(row[choices]))][:1]
        added += [{"role": "assistant", "content": row[index]} for index in replies]
        if choices is not None or replies:  # The call repeats the earlier turns, which have rows of their own.
            messages = [*_last_turn(messages), *(m for one in objects_in(added) for m in messages_in(one, row))]
        if looked_up:
            messages.append(Message("bot", "", sources_in(row[index] for index in looked_up), row))
        known = conversations.setdefault((row[named].strip() if named is not None else "") or f"row {number}", [])
        if _is_a_longer_copy(messages, known):
            known.clear()
        known += messages
    return _Log(conversations, {listed, choices, named, *replies, *looked_up}, is_nested=True)


def _is_a_longer_copy(messages: Sequence[Message], earlier: Sequence[Message]) -> bool:
    """Some logs write the whole conversation again after each turn."""
    said, before = ((one.text for one in some if one.text) for some in (messages, earlier))
    return len(messages) > len(earlier) and all(new == old for new, old in zip(said, before, strict=False))


def _last_turn(messages: Sequence[Message]) -> list[Message]:
    spoke = [place for place, one in enumerate(messages) if one.speaker == "user"]
    replied = [place for place, one in enumerate(messages[: max(spoke, default=0)]) if one.speaker == "bot"]
    return [one for place, one in enumerate(messages) if place > max(replied, default=-1) or one.speaker == "system"]


def _holds_messages(cells: Sequence[str]) -> bool:
    first = next((cell for cell in cells if cell.strip() not in ("", "[]")), "")
    speakers = (message.speaker for one in objects_in(parsed_list(first)) for message in messages_in(one, ()))
    return any(speaker in SPEAKERS.values() for speaker in speakers)


def _has_speakers(speakers: Sequence[str]) -> bool:
    return any(SPEAKERS.get(key(speaker)) in ("user", "bot") for speaker in set(speakers))


def _columns_of_sources(table: Table) -> list[int]:
    return [
        index
        for index, header in enumerate(table.headers)
        if _role_of(header) == "context" or header.casefold().removeprefix("context.") in PASSAGE_KEYS
    ]


def _role_of(header: str) -> str | None:
    return meaning.role if (meaning := meaning_of(header)) else None


def _column(table: Table, names: Sequence[str]) -> int | None:
    keys = [key(header) for header in table.headers]
    return next((keys.index(name) for name in names if name in keys), None)
