"""From settings to a bot that is ready to be asked."""

import json
import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from sector_cli.errors import UsageError, unknown
from sector_cli.remote.answer import ReplyShape
from sector_cli.remote.bots import PLACEHOLDER, Bot, ChatRequest, HttpBot, SessionRequest, TemplateRequest
from sector_cli.remote.calls import Retrier
from sector_cli.remote.command import CommandBot
from sector_cli.remote.endpoint import Endpoint, read_headers
from sector_cli.remote.urls import chat_url, check_url
from sector_cli.workflows.common.settings.ask import HTTP_ONLY, AskSettings

log = logging.getLogger(__name__)

_EXAMPLE = '{"message": "{{question}}"}'
_OF_A_CONVERSATION = ("session", "history")


def make_bot(settings: AskSettings, placeholders: Collection[str], has_conversations: bool) -> Bot:
    if bool(settings.url) == bool(settings.command):
        raise UsageError("Give either --url or --command, or one of them under [ask] in the configuration.")
    if settings.command:
        if idle := settings.model_fields_set & HTTP_ONLY:
            raise UsageError(f"--{min(idle).replace('_', '-')} goes with --url, not with --command.")
        return CommandBot(settings.command, settings.timeout, settings.retries, _shape(settings))
    url, known = settings.url or "", [*placeholders, *_OF_A_CONVERSATION]
    request: ChatRequest | TemplateRequest
    if settings.template is None:
        is_ollama = urlsplit(chat_url(url)).path.endswith("/api/chat/chat/completions") and "completions" not in url
        url = url if is_ollama else chat_url(url)
        _check_placeholders(settings.extra_body, known)
        request = ChatRequest(settings.model, settings.system, settings.stream, settings.extra_body)
    elif settings.model or settings.system or settings.stream or settings.extra_body:
        raise UsageError(
            "--model, --system, --stream and --extra-body do not apply to a --template. Put them in the template."
        )
    else:
        request = TemplateRequest(_read_template(settings.template, known))
        _check_template(request.template, " ".join([url, *settings.headers]), has_conversations)
    session = _session_request(settings, known)
    others = [session.url] if session else []
    endpoint = Endpoint(url, settings.key_env, settings.timeout, read_headers(settings.headers), others)
    return HttpBot(endpoint, Retrier(settings.retries), request, _shape(settings), session)


def _shape(settings: AskSettings) -> ReplyShape:
    return ReplyShape(
        answer_path=settings.answer_path,
        context_paths=settings.context_path,
        stream_end=settings.stream_end,
        session_path=None if settings.session_url else settings.session_path,
        retrieved_paths=settings.retrieved_path,
        tool_calls_paths=settings.tool_calls_path,
    )


def _session_request(settings: AskSettings, known: Collection[str]) -> SessionRequest | None:
    if not settings.session_url:
        if settings.session_template:
            raise UsageError("--session-template needs --session-url.")
        return None
    url = urljoin(settings.url or "", settings.session_url)
    check_url(url)
    template = _read_template(settings.session_template, known) if settings.session_template else {}
    return SessionRequest(url, template, settings.session_path, Retrier(settings.retries))


def _read_template(given: str, known: Collection[str]) -> Any:
    try:
        template = json.loads(given if given.lstrip()[:1] in "{[" else Path(given).read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read the template {given}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The template is not JSON ({error}). Write it as in {_EXAMPLE}") from error
    _check_placeholders(template, known)
    return template


def _check_placeholders(template: Any, known: Collection[str]) -> None:
    if odd := [name for name in _placeholders(template) if name not in known]:
        raise unknown("placeholder", odd[0], known)


def _check_template(template: Any, elsewhere: str, has_conversations: bool) -> None:
    """`elsewhere` is the URL and the headers, which may hold the session."""
    names = set(_placeholders(template))
    if not names - {"session"}:
        raise UsageError(f"The template has no place for the question. Write it as in {_EXAMPLE}")
    has_own = any(name.casefold().startswith("conversation") for name in names)
    if has_conversations and not has_own and {*names, *PLACEHOLDER.findall(elsewhere)}.isdisjoint(_OF_A_CONVERSATION):
        log.warning(
            "The bank has conversations, but the template has neither {{session}} nor {{history}}, so the bot cannot "
            "tell which turns belong together."
        )


def _placeholders(template: Any) -> list[str]:
    return PLACEHOLDER.findall(json.dumps(template, ensure_ascii=False))
