"""The user's LLM and our encoder, in the shapes that ragas takes. Importing this module imports ragas."""

import logging
import threading
import warnings
from collections.abc import Callable
from typing import Any

from sector_cli.models.encoder import Encoder
from sector_cli.remote.llm import LlmClient

with warnings.catch_warnings(action="ignore"):  # ragas announces its next API at import.
    from langchain_core.outputs import Generation, LLMResult
    from ragas import metrics
    from ragas.embeddings.base import BaseRagasEmbeddings
    from ragas.llms.base import BaseRagasLLM
    from ragas.run_config import RunConfig

logging.getLogger("ragas").setLevel(logging.CRITICAL)  # What goes wrong is told in the row's note.


class _Llm(BaseRagasLLM):
    def __init__(self, client: LlmClient) -> None:
        super().__init__(RunConfig(max_retries=1))  # Our client has already retried.
        self._client = client

    def generate_text(self, prompt: Any, n: int = 1, *unused: Any, **also_unused: Any) -> LLMResult:
        return LLMResult(generations=[[Generation(text=self._client.ask(prompt.to_string(), str))] * n])

    async def agenerate_text(self, prompt: Any, n: int = 1, *unused: Any, **also_unused: Any) -> LLMResult:
        return self.generate_text(prompt, n)

    def is_finished(self, response: LLMResult) -> bool:
        return True  # Our client refuses a reply that was cut off.


class _Embeddings(BaseRagasEmbeddings):
    def __init__(self, encoder: Callable[[], Encoder]) -> None:
        super().__init__()
        self.set_run_config(RunConfig(max_retries=1))
        self._encoder, self._lock = encoder, threading.Lock()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        with self._lock:
            vectors = self._encoder().embed(texts)
        return [vectors[text].values.tolist() for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        return self.embed_documents(texts)

    async def aembed_query(self, text: str) -> list[float]:
        return self.embed_query(text)


def scorers(client: LlmClient, encoder: Callable[[], Encoder]) -> dict[str, Any]:
    llm, embeddings = _Llm(client), _Embeddings(encoder)
    with warnings.catch_warnings(action="ignore"):
        return {
            "faithfulness": metrics.Faithfulness(llm=llm),
            "factual_correctness": metrics.FactualCorrectness(llm=llm),
            "context_precision": metrics.LLMContextPrecisionWithReference(llm=llm),
            "context_recall": metrics.LLMContextRecall(llm=llm),
            "response_relevancy": metrics.ResponseRelevancy(llm=llm, embeddings=embeddings),
            "semantic_similarity": metrics.SemanticSimilarity(embeddings=embeddings),
        }
