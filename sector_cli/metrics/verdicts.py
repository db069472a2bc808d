"""What `correctness` and `faithfulness` share: models by language, and from claims to a probability and a reason."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol

from pydantic import Field, StringConstraints

from sector_cli.bank import limits
from sector_cli.bank.bank import Row
from sector_cli.bank.roles import Role
from sector_cli.checks.statements import Claim, Passage
from sector_cli.checks.weights import WEIGHTS, fingerprint
from sector_cli.metrics.base import Evidence, Metric, ModelIdentities, Options, Score, Verdict
from sector_cli.metrics.item_match import MULTILINGUAL_MINILM
from sector_cli.metrics.notes import UNREADABLE, notes_on, supplied_by
from sector_cli.models.entailment import Entailment, Inference, Pair
from sector_cli.models.tokens import worst
from sector_cli.models.transformer import Encoded
from sector_cli.text.display import quoted
from sector_cli.text.language import ENGLISH, LanguageCode, detect
from sector_cli.text.markup import plain
from sector_cli.text.split import sentences
from sector_cli.text.terms import CONTENT

Route = Literal["english", "multilingual", "multilingual_nli"]
#: The options that name each route's encoder and its NLI model.
_MODELS: dict[Route, tuple[str, ...]] = {
    "english": ("model", "nli_model"),
    "multilingual": ("multilingual_model",),
    "multilingual_nli": ("multilingual_model", "multilingual_nli"),
}
MULTILINGUAL_NLI = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
#: A claim that a rule rejects, such as for a wrong number, keeps this share of its probability.
VETO = 0.05
_WITHOUT_NLI = "the text is not English, so it was judged without an NLI model"


class VerdictOptions(Options):
    threshold: float = Field(0.5, ge=0, le=1, description="The least score that passes.")
    language: LanguageCode | None = Field(None, description="The rows' language. Unset: detect it for each row.")
    refusal_phrases: tuple[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)], ...] = Field(
        (), description="Your bot's own ways of declining, beside the built-in ones."
    )
    model: str = Field("sentence-transformers/all-MiniLM-L6-v2", description="The sentence encoder for English.")
    nli_model: str = Field("cross-encoder/nli-deberta-v3-base", description="The NLI model for English.")
    multilingual_model: str = Field(MULTILINGUAL_MINILM, description="The sentence encoder for other languages.")
    multilingual_nli: str | None = Field(None, description=f"An NLI model for other languages: {MULTILINGUAL_NLI}.")


class Inquiry(Protocol):
    """Claims that wait for the models' evidence."""

    @property
    def claims(self) -> Sequence[Any]: ...
    def texts_to_embed(self) -> list[str]: ...
    def add_similarity(self, vectors: Mapping[str, Encoded]) -> None: ...
    def pair(self, claim: Any) -> Pair: ...
    def add_inference(self, inferences: Mapping[Pair, Inference]) -> None: ...


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    probability: float
    kind: str
    reason: str


class Judging(Metric):
    options: VerdictOptions
    gives_verdicts = True
    #: The roles whose texts tell a row's language.
    language_roles: Sequence[Role]

    def adapt(self, roles: Iterable[Role]) -> None:
        self.version = f"{type(self).version}+{fingerprint(self.name)}"  # Refitted weights give other scores.

    def language_of(self, row: Row) -> str:
        return self.options.language or detect(*(getattr(row, role) for role in self.language_roles))

    def route(self, language: str) -> Route:
        if language == ENGLISH:
            return "english"
        return "multilingual_nli" if self.options.multilingual_nli else "multilingual"

    def weights(self, route: Route, form: str) -> Mapping[str, float]:
        return WEIGHTS[self.name][route][form]

    def prepare(self, rows: Iterable[Row]) -> ModelIdentities:
        routes: set[Route] = set()
        for row in rows:
            routes.add(self.route(self.language_of(row)))
            if len(routes) > 1 or self.options.language:
                break
        found = {}
        for option in (option for route in sorted(routes) for option in _MODELS[route]):
            find = self.models.entailment if "nli" in option else self.models.encoder
            with supplied_by(self.name, option):
                found[option] = find(getattr(self.options, option)).checkpoint.identity
        return found

    def consult_models(self, inquiries: Iterable[tuple[Route, Inquiry]]) -> None:
        by_route: dict[Route, list[Inquiry]] = defaultdict(list)
        for route, inquiry in inquiries:
            by_route[route].append(inquiry)
        for route, waiting in by_route.items():
            encoder, *nli = (getattr(self.options, option) for option in _MODELS[route])
            vectors = self.models.encoder(encoder).embed(text for one in waiting for text in one.texts_to_embed())
            for inquiry in waiting:
                inquiry.add_similarity(vectors)
            if nli:
                _infer(self.models.entailment(nli[0]), waiting)

    def conclude(self, judged: Sequence[Judgement], score: float, route: Route, roles: tuple[Role, Role]) -> Score:
        """`roles` are where the claims come from, and where they were looked for."""
        threshold, claims = self.options.threshold, [one.claim for one in judged]
        reading = worst([reading for claim in claims for reading in claim.readings])
        notes = notes_on(reading) + [_WITHOUT_NLI] * (route == "multilingual")
        faults = sorted((one for one in judged if one.probability < threshold), key=lambda one: one.probability)
        evidence = [
            Evidence(
                roles[0],
                one.claim.statement.text,
                one.probability >= threshold,
                roles[1],
                one.claim.support[0].text,
                one.probability,
                _describe(one.claim),
            )
            for one in judged
        ]
        if reading.unreadable:
            verdict = Verdict("unscored", "unreadable", f"{UNREADABLE}.")
        elif round(score, 6) < threshold:
            more = f" ({len(faults) - 1} more of the {len(judged)} sentences too.)" * (len(faults) > 1)
            first = faults[0] if faults else judged[0]
            verdict = Verdict("fail", first.kind, first.reason + more)
        elif reading.truncated and any(lacking(claim) for claim in claims):
            verdict = Verdict("unscored", "truncated", "a sentence is too long for the model, and its words differ.")
        else:
            verdict = Verdict("pass")
        return Score({"score": score}, notes, evidence=evidence, verdict=verdict, unreadable=reading.unreadable)

    def advice(self, note: str) -> str | None:
        if note == _WITHOUT_NLI:
            return f"One is more accurate, and slower: --set {self.name}.multilingual_nli={MULTILINGUAL_NLI}"
        return "Check --language, or name models that know this script." if note == UNREADABLE else None


def _infer(model: Entailment, inquiries: Sequence[Inquiry]) -> None:
    inferences = model.infer(one.pair(claim) for one in inquiries for claim in one.claims)
    for inquiry in inquiries:
        inquiry.add_inference(inferences)
    doubtful = [(claim, pair) for one in inquiries for claim in one.claims if (pair := claim.second_pair())]
    inferences = model.infer(pair for _, pair in doubtful)
    for claim, pair in doubtful:
        claim.reconsider(inferences[pair])


def too_long(judged: str, searched: str) -> Score | None:
    """The score of a row that would take many minutes."""
    if len(judged) + len(searched) < limits.CLAIMS:
        return None
    claims = len(sentences(judged)) + judged.count(" || ")
    if claims > limits.CLAIMS or claims * len(sentences(searched)) > limits.CLAIM_PAIRS:
        return Score(notes=["the row is over the limit on sentences to compare"])
    return None


def asked(row: Row, language: str) -> Passage:
    return Passage.of(sentences(plain(row.question)), language)


def lacking(claim: Claim) -> str:
    """The telling words and numbers that were not found, as a phrase."""
    words = [term.text for term in claim.absent.terms if term.weight >= CONTENT]
    return ", ".join(quoted(text, 40) for text in [*(number.text for number in claim.absent.numbers), *words][:6])


def _describe(claim: Claim) -> str:
    features, parts = claim.features, []
    parts.append(
        f"{features['words_found']:.0%} of its words found" + f" (not {lacking(claim)})" * bool(lacking(claim))
    )
    if "similarity" in features:
        parts.append(f"similarity {features['similarity']:.2f}")
    if claim.inference:
        parts.append(f"log-odds of entailment {claim.inference.entailment:+.1f}")
        parts.append(f"of contradiction {claim.inference.contradiction:+.1f}")
    return "; ".join(parts)
