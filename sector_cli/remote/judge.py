"""A language model behind the OpenAI chat protocol. Only a whole reply that could be read is cached."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from sector_cli.models.cache import Cache, digest
from sector_cli.remote.answer import BLOCKED, ending_of
from sector_cli.remote.calls import CallError, Retrier
from sector_cli.remote.endpoint import Endpoint, Incoming, Rejection
from sector_cli.remote.paths import at, text_of

R = TypeVar("R")
#: The cache keys of the replies that this thread has used, inside `Judge.provisionally`.
_used: ContextVar[list[bytes] | None] = ContextVar("used", default=None)


class Unparsable(CallError):
    def __init__(self, reply: str) -> None:
        super().__init__("its reply could not be parsed")
        self.reply = reply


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


class Judge:
    def __init__(self, endpoint: Endpoint, model: str, max_tokens: int, retries: int, cache: Cache) -> None:
        self._endpoint, self._retrier, self._cache = endpoint, Retrier(retries), cache
        self._settings = {"model": model, "temperature": 0, "max_tokens": max_tokens}
        #: The settings that this server has rejected.
        self._rejected: set[str] = set()
        self._lock = threading.Lock()
        self._asking: dict[bytes, threading.Lock] = defaultdict(threading.Lock)
        self.usage = Usage(model)

    def ask(self, prompt: str, parse: Callable[[str], R]) -> R:
        """`parse` raises `Unparsable` for a reply that it cannot use."""
        body = {**self._settings, "messages": [{"role": "user", "content": prompt}]}
        key = digest("judge", self._endpoint.url, body)
        if (used := _used.get()) is not None:
            used.append(key)
        with self._lock:
            asking = self._asking[key]
        with asking:  # Rows with the same texts must get the same reply, in this run as in the next.
            if known := self._cache.get([key]).get(key):
                with suppress(Unparsable):  # Release 0.1.0 cached those too.
                    parsed = parse(known.decode())
                    self._count(cached=1)
                    return parsed
            try:
                text = self._text_of(self._retrier.call(lambda: self._post(body)))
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
        """Reasoning models reject two settings, and no name tells which models those are."""
        while True:
            sent = {name: value for name, value in body.items() if name not in self._rejected}
            if "max_tokens" not in sent:
                sent["max_completion_tokens"] = body["max_tokens"]
            try:
                return self._endpoint.post(sent, _completion)
            except Rejection as rejection:
                rejected = _rejected_settings(rejection) & sent.keys()
                if not rejected:
                    raise
                self._rejected |= rejected

    def _text_of(self, reply: Any) -> str:
        tokens = [at(reply, f"usage.{name}_tokens") for name in ("prompt", "completion")]
        read, written = (count if isinstance(count, int) else 0 for count in tokens)
        self._count(input_tokens=read, output_tokens=written)
        ending = ending_of(reply)
        if ending == "length":
            raise CallError(f"its reply was cut off at {self._settings['max_tokens']} tokens (raise max_tokens)")
        if ending == BLOCKED or at(reply, "choices.0.message.refusal"):
            raise CallError("it declined to reply")
        text = text_of(at(reply, "choices.0.message.content")) or ""
        if not text.strip():
            raise CallError("its reply is empty")
        return self._endpoint.secrets.out_of_answer(text)

    def _count(self, **counts: int) -> None:
        with self._lock:
            for name, count in counts.items():
                setattr(self.usage, name, getattr(self.usage, name) + count)


def _completion(incoming: Incoming) -> Any:
    reply = incoming.parse(incoming.text())
    if at(reply, "choices.0") is None:
        raise CallError(f"the reply has nothing at 'choices.0': {incoming.excerpt(reply)}")
    return reply


def _rejected_settings(rejection: Rejection) -> set[str]:
    """Gateways pass the provider's message on, but not always its `param` and `code`."""
    message = rejection.body.lower()
    if rejection.status not in (400, 422) or not any(sign in message for sign in ("support", "deprecated")):
        return set()
    return {name for name in ("max_tokens", "temperature") if name in message}
