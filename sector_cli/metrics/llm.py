"""The base of the metrics that ask an LLM, through a server that the user names."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from sector_cli.bank.bank import Row
from sector_cli.metrics.base import LLM_KEY, Metric, ModelIdentities, Options, Score
from sector_cli.models.cache import Cache
from sector_cli.remote.calls import CallError, in_parallel
from sector_cli.remote.endpoint import Endpoint, extra_fields, header_lines, read_headers
from sector_cli.remote.llm import LlmClient
from sector_cli.remote.urls import chat_url, public_url


class LlmOptions(Options):
    url: str = Field(exclude=True, description="An OpenAI-compatible server. Unset: that of --judge-url.")
    model: str = Field(description="The model to ask for.")
    max_tokens: int = Field(1024, ge=1, description="The longest reply, any reasoning included.")
    key_env: str | None = Field(
        None, exclude=True, description="The variable that holds the key. Unset: SECTOR_EVAL_API_KEY."
    )
    headers: Annotated[list[str], BeforeValidator(header_lines)] = Field(
        [], exclude=True, description="Each as 'Name: value'. ${VARIABLE} is filled in."
    )
    extra_body: Annotated[dict[str, Any], BeforeValidator(extra_fields)] = Field(
        {}, exclude=True, description='Further fields of the request, as in {"temperature": 1}.'
    )
    concurrency: int = Field(4, ge=1, le=256, exclude=True, description="Calls at once.")
    timeout: float = Field(120, gt=0, exclude=True, description="Seconds for one try.")
    retries: int = Field(3, ge=0, le=20, exclude=True, description="Further tries after a passing failure.")

    def signed_extras(self) -> dict[str, str]:
        """For a signature. It has no key where there are none: an unused option must not set two signatures apart."""
        return {"extra_body": json.dumps(self.extra_body, sort_keys=True)} if self.extra_body else {}


def with_shared_llm(own: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Any]:
    """Options that name a server of their own take nothing from [judge], so that no key goes to another server."""
    return dict(own) if "url" in own else {**shared, **own}


def connect(options: LlmOptions, cache: Cache) -> LlmClient:
    endpoint = Endpoint(chat_url(options.url), options.key_env, options.timeout, read_headers(options.headers))
    return LlmClient(endpoint, options.model, options.max_tokens, options.extra_body, options.retries, cache)


class LlmMetric(Metric):
    Options: ClassVar[type[Options]] = LlmOptions
    options: LlmOptions

    @cached_property
    def llm(self) -> LlmClient:
        return connect(self.options, self.models.runtime.cache)

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        _ = self.llm  # A bad URL or a missing key stops the run here.
        options = self.options
        return {LLM_KEY: {"name": options.model, "url": public_url(options.url), **options.signed_extras()}}

    def score_row(self, row: Row) -> Score:
        raise NotImplementedError

    def score(self, rows: Sequence[Row]) -> list[Score]:
        outcomes = dict(in_parallel(self.score_row, rows, self.options.concurrency))
        ordered = (outcomes[place] for place in range(len(rows)))
        return [Score(notes=[f"the LLM failed: {one}"]) if isinstance(one, CallError) else one for one in ordered]
