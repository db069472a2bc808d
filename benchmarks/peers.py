"""The plain scripts that speed.py times us against: python benchmarks/peers.py KIND BANK [MODEL]

They use nothing of sector-eval but its cutting of items, so that they compute the same scores.
"""

import csv
import sys

from sector_cli.text.split import alternatives, items


def item_scores(rows: list[dict[str, str]], model_name: str, batched: bool) -> None:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

    body = Transformer(model_name)
    model = SentenceTransformer(modules=[body, Pooling(body.auto_model.config.hidden_size, "cls")], device="cpu")
    sides = [
        ([items(one) for one in alternatives(row["Expected Answer"])], items(row["Chatbot Response"])) for row in rows
    ]
    if batched:
        texts = list({item for answers, response in sides for side in (*answers, response) for item in side})
        vector = dict(zip(texts, model.encode(texts, normalize_embeddings=True), strict=True)).__getitem__
    else:

        def vector(text: str):
            return model.encode(text, normalize_embeddings=True)

    for answers, response in sides:
        best = 0.0
        for expected in answers:
            matches = [[vector(one) @ vector(other) > 0.95 for other in response] for one in expected]
            recall, precision = (
                sum(map(any, side)) / len(side) for side in (matches, list(zip(*matches, strict=True)))
            )
            best = max(best, 2 * precision * recall / (precision + recall or 1))
        print(best)


def nli_once(rows: list[dict[str, str]], model_name: str) -> None:
    from sentence_transformers import CrossEncoder

    pairs = [
        [f"{row['Question']} {side}" for side in (row["Chatbot Response"], alternatives(row["Expected Answer"])[0])]
        for row in rows
    ]
    model = CrossEncoder(model_name, device="cpu", model_kwargs={"dtype": "float32"})  # It is stored in float16.
    model.predict(sorted(pairs, key=lambda pair: len("".join(pair))), batch_size=16)


def spacy_pass(rows: list[dict[str, str]], folder: str) -> None:
    import spacy

    for _ in spacy.load(folder).pipe(row[column] for row in rows for column in ("Chatbot Response", "Context")):
        pass


if __name__ == "__main__":
    kind, bank, name = sys.argv[1:]
    with open(bank, encoding="utf-8", newline="") as stream:
        loaded = list(csv.DictReader(stream))
    if kind in ("batched", "pairs"):
        item_scores(loaded, name, batched=kind == "batched")
    else:
        {"nli": nli_once, "spacy": spacy_pass}[kind](loaded, name)
