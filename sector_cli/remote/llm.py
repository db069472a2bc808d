"""A language model behind the OpenAI chat protocol. Only a whole reply that could be read is cached."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import regex

from sector_cli.models.cache import Cache, digest
from sector_cli.remote.calls import CallError, Retrier
from sector_cli.remote.endings import Ending, ending_of, is_declined
from sector_cli.remote.endpoint import Endpoint, Incoming, Rejection, Session, with_fields
from sector_cli.remote.paths import at, text_of

R = TypeVar("R")
#: The cache keys of the replies that this thread has used, inside `LlmClient.provisionally`.
_used: ContextVar[list[bytes] | None] = ContextVar("used", default=None)
#: Each of these takes a token or more, so their number is a floor under a prompt's tokens.
_AT_LEAST_A_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,3}|\d{1,3}|[\p{L}\p{M}]{1,20}")
#: No server cuts a prompt of fewer tokens, so a low count there is only a bad count.
_SMALLEST_WINDOW = 2048


class Unparsable(CallError):
    def __init__(self, reply: str) -> None:
        super().__init__("its reply could not be parsed")
        self.reply = reply


class NoAnswer(CallError):
    """The server works, but its reply to this prompt is cut off, declined or empty."""


@dataclass
class Usage:
    model: str
    #: Prompts that were sent, however many tries each took.
    calls: int = 0
    failed: int = 0
    cached: int = 0
    #: As the server counts them.
    input_tokens: int = 0
    output_tokens: int = 0


def total_by_model(usages: Iterable[Usage]) -> list[Usage]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for usage in usages:
        counts[usage.model].update({name: count for name, count in vars(usage).items() if name != "model"})
    return [Usage(model, **totals) for model, totals in counts.items()]


class LlmClient:
    def __init__(
        self, endpoint: Endpoint, model: str, max_tokens: int, extra: Mapping[str, Any], retries: int, cache: Cache
    ) -> None:
        self._endpoint, self._retrier, self._cache = endpoint, Retrier(retries), cache
        self._settings = {"model": model, "temperature": 0, "max_tokens": max_tokens}
        self._extra, self._session = extra, Session()
        #: The settings that this server has rejected.
        self._rejected: set[str] = set()
        self._lock = threading.Lock()
        self._asking: dict[bytes, threading.Lock] = defaultdict(threading.Lock)
        self.usage = Usage(model)

    def ask(self, prompt: str, parse: Callable[[str], R], schema: Mapping[str, Any] | None = None) -> R:
        """`parse` raises `Unparsable` for a reply that it cannot use. The schema goes to a server that takes one."""
        body = {**self._settings, "messages": [{"role": "user", "content": prompt}]}
        if schema:
            format_ = {"name": "opinion", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": format_}
        key = digest("judge", self._endpoint.url, with_fields(body, self._extra))
        if (used := _used.get()) is not None:
            used.append(key)
        with self._lock:
            asking = self._asking[key]
        with asking:  # Rows with the same texts must get the same reply, in this run as in the next.
            if known := self._cache.get([key]).get(key):
                with suppress(Unparsable):  # A cached reply that cannot be read is asked for again.
                    parsed = parse(known.decode())
                    self._count(cached=1)
                    return parsed
            try:
                text = self._text_of(self._retrier.call(lambda: self._post(body)), prompt)
                parsed = parse(text)
            except CallError:
                self._count(calls=1, failed=1)
                raise
            self._count(calls=1)
            self._cache.put([(key, text.encode())])
            return parsed

    @contextmanager
    def provisionally(self) -> Iterator[None]:
        """For replies that another library parses: if it cannot, they are taken out of the cache again."""
        used: list[bytes] = []
        token = _used.set(used)
        try:
            yield
        except CallError:
            raise
        except Exception:
            self._cache.put([(key, b"") for key in used])
            raise
        finally:
            _used.reset(token)

    def _post(self, body: dict[str, Any]) -> Any:
        """Some servers and models reject some of our settings, and no name tells which those are."""
        left_out = set(self._rejected)
        while True:
            ours = {name: value for name, value in body.items() if name not in left_out}
            if "max_tokens" not in ours:
                ours["max_completion_tokens"] = body["max_tokens"]
            try:
                reply = self._endpoint.post(with_fields(ours, self._extra), _completion, self._session)
            except Rejection as rejection:
                suspects = _suspects(rejection, ours.keys() - self._extra.keys())
                if not suspects:
                    raise
                left_out |= suspects
            else:
                self._rejected |= left_out  # Only now is it known that they were the cause.
                return reply

    def _text_of(self, reply: Any, prompt: str) -> str:
        read, written = _tokens(reply, "prompt_tokens"), _tokens(reply, "completion_tokens")
        self._count(input_tokens=read, output_tokens=written)
        # A gateway to Anthropic may count the tokens of its cache apart.
        cached = _tokens(reply, "cache_read_input_tokens") + _tokens(reply, "cache_creation_input_tokens")
        _refuse_a_cut_prompt(prompt, read + cached)
        ending = ending_of(reply)
        if ending is Ending.CUT_OFF:
            raise NoAnswer(f"its reply was cut off at {self._settings['max_tokens']} tokens (raise max_tokens)")
        if is_declined(ending) or at(reply, "choices.0.message.refusal"):
            raise NoAnswer("it declined to reply")
        text = text_of(at(reply, "choices.0.message.content")) or ""
        if not text.strip():
            raise NoAnswer("its reply is empty")
        return self._endpoint.secrets.out_of_answer(text)

    def _count(self, **counts: int) -> None:
        with self._lock:
            for name, count in counts.items():
                setattr(self.usage, name, getattr(self.usage, name) + count)


def _completion(incoming: Incoming) -> Any:
    reply = incoming.parse(incoming.text())
    if at(reply, "choices.0") is None:
        raise CallError(f"the reply has nothing at 'choices.0': {incoming.excerpt(reply)}")
    ending_of(reply)  # It raises where the server gave up, and here that is retried.
    return reply


def _tokens(reply: Any, name: str) -> int:
    count = at(reply, f"usage.{name}")
    return count if isinstance(count, int) else 0


def _refuse_a_cut_prompt(prompt: str, tokens_read: int) -> None:
    """Ollama drops what its window cannot hold, and tells only by its count. A count of 0 is no count."""
    least = len(_AT_LEAST_A_TOKEN.findall(prompt))
    if least > _SMALLEST_WINDOW and 0 < tokens_read < 0.9 * least:
        raise CallError(
            f"it read only {tokens_read:,} tokens of a longer prompt (widen the server's context window: for Ollama, "
            "set OLLAMA_CONTEXT_LENGTH)"
        )


def _suspects(rejection: Rejection, settings: set[str]) -> set[str]:
    """Those of our settings that it may be about. Gateways pass on a provider's message, but not always its `param`."""
    message = rejection.body.lower()
    if rejection.status not in (400, 422):
        is_about_the_schema = rejection.status >= 500 and regex.search("response_format|schema|grammar", message)
        return settings & {"response_format"} if is_about_the_schema else set()
    named = {"temperature"} if "temperature" in message else set()
    if "max_tokens" in message and regex.search("support|deprecated", message):  # Not where it is merely too high.
        named.add("max_tokens")
    # A server that takes no schema has many ways to say so.
    return settings & named or settings & {"response_format"}
