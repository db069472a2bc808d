"""How often `citations` is right: python -m benchmarks.citations [SET...] [--rows N] [--part held_out]

The corpus's good responses are given citations, and then one of those is moved. It prints the tables of
docs/citations.md, and never a row.
"""

import json
import logging
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import roc_auc_score

import sector_cli
from benchmarks.arguments import corpus_parser
from benchmarks.tables import heading, line
from sector_cli import Row
from sector_cli.text.reading import Sentence, read
from sector_cli.text.row_language import language_of
from sector_cli.text.wording import take_apart
from training import data, topics
from training.samples import of_each_label
from training.topics import Case

_PASSAGES = 3
#: A sentence is cited if one passage has this share of its words, and moved only to one that has less than that share.
_RESTS_ON_IT, _HAS_LITTLE_OF_IT = 0.5, 0.25
_SHORTEST_CLAIM = 3
_OWN_MARK = re.compile(r" ?\[(?:\d+|Source \w)\]")
_OWN_LABEL = re.compile(r"(?m)^(?:\[\w+(?: \w)?\]|Passage \d+:) ?")


@dataclass(frozen=True)
class Pair:
    right: Row
    #: The same, with one citation pointing at another passage.
    moved: Row


def among_articles(case: Case) -> list[str]:
    return [case.row.context, *case.neighbours[: _PASSAGES - 1]]


def in_parts(case: Case) -> list[str]:
    """The article in three, cut between sentences, and never within a table or JSON."""
    context = case.row.context
    starts = [one.start for one in read(context) if one.form in ("prose", "item")]
    if len(starts) < 2 * _PASSAGES or "{" in context:
        return []
    cuts = [starts[len(starts) * part // _PASSAGES] for part in range(1, _PASSAGES)]
    return [context[start:end].strip() for start, end in zip([0, *cuts], [*cuts, len(context)], strict=True)]


def pair_of(case: Case, passages_of: Callable[[Case], list[str]]) -> Pair | None:
    """The right citations are told by the words alone, so that the model has no say in its own labels."""
    chance, row = random.Random(case.row.question), case.row
    passages = [_OWN_LABEL.sub("", text) for text in passages_of(case)]
    own = [text for text in passages if text not in (_OWN_LABEL.sub("", other) for other in case.neighbours)]
    chance.shuffle(passages)
    response, language = _OWN_MARK.sub("", row.response), language_of(row.question, row.context, row.response)
    texts = [take_apart(text, language) for text in passages]
    article, question = take_apart(" ".join(own), language), take_apart(row.question, language)
    cited: dict[Sentence, int] = {}
    moves = []
    for sentence in read(response):
        content = take_apart(sentence.text, language).content.absent_from(question)
        if sentence.form not in ("prose", "item") or len(content.telling) < _SHORTEST_CLAIM or not passages:
            continue
        shares = [content.share_in(text) for text in texts]
        best = shares.index(max(shares))
        needs_no_other = content.absent_from(texts[best]).telling == content.absent_from(article).telling
        if passages[best] in own and shares[best] >= _RESTS_ON_IT and needs_no_other and sentence.text[-1] != ":":
            cited[sentence] = best
            moves += [{sentence: place} for place, share in enumerate(shares) if share < _HAS_LITTLE_OF_IT]
    if not moves:
        return None
    right = replace(row, response=_with_marks(response, cited), context=json.dumps(passages, ensure_ascii=False))
    return Pair(right, replace(right, response=_with_marks(response, cited | chance.choice(moves))))


def _with_marks(response: str, cited: Mapping[Sentence, int]) -> str:
    for sentence, place in sorted(cited.items(), key=lambda item: -item[0].end):
        end = sentence.end - (response[sentence.end - 1] in ".!।")
        response = f"{response[:end]} [{place + 1}]{response[end:]}"
    return response


def judge(rows: Sequence[Row]) -> sector_cli.Evaluation:
    roles = ("question", "response", "context")
    return sector_cli.evaluate([{role: getattr(row, role) for role in roles} for row in rows], ["citations"])


def corpus(part: str, most: int) -> None:
    heading("One citation moved", "Passages", "Responses", "Rightly cited, and pass", "One moved, and fail")
    cases = topics.cases(part)
    for name, passages_of in (("Three articles", among_articles), ("Three parts of one article", in_parts)):
        if pairs := list(filter(None, (pair_of(case, passages_of) for case in cases)))[:most]:
            passed = judge([pair.right for pair in pairs]).verdicts.count("pass")
            failed = judge([pair.moved for pair in pairs]).verdicts.count("fail")
            line(name, len(pairs), f"{passed / len(pairs):.0%}", f"{failed / len(pairs):.0%}")


def expertqa(most: int) -> None:
    """Experts said whether the passages that a sentence cites support all of it."""
    examples = of_each_label("expertqa_citations", data.public("expertqa_citations"), 2 * most).examples
    found, labels = judge([one.row for one in examples]), np.array([one.label for one in examples])
    passes = np.array(found.verdicts) == "pass"
    scores = [score or 0.0 for score in found.scores["citations.score"]]
    good, faulty = passes[labels], ~passes[~labels]
    heading("Against experts", "Set", "Supported", "Passed", "Not supported", "Failed", "Balanced accuracy", "AUC")
    line(
        "expertqa_citations",
        *(len(good), f"{good.mean():.0%}", len(faulty), f"{faulty.mean():.0%}"),
        f"{(good.mean() + faulty.mean()) / 2:.2f}",
        f"{roc_auc_score(labels, scores):.2f}",
    )


def main() -> None:
    every = ["corpus", "expertqa_citations"]
    parser = corpus_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=every)
    arguments = parser.parse_args()
    if unknown := set(arguments.sets) - set(every):
        parser.error(f"there is no set {unknown.pop()!r}")
    logging.disable(logging.WARNING)
    if "corpus" in arguments.sets:
        corpus(arguments.part, arguments.rows)
    if "expertqa_citations" in arguments.sets:
        expertqa(arguments.rows)


if __name__ == "__main__":
    main()
