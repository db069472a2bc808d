"""Remake the judge's weights in sector_cli/judge/fitted: python -m training

Every step is seeded. What is finished stays in --work, so a run that was stopped goes on where it was.
"""

import argparse
from pathlib import Path

from sector_cli.judge.toolkit import Family, adapter_of
from training import data
from training.mixture import ROUNDS, units_of_round
from training.preparing import prepared

STEPS = ("sorter", "english", "multilingual", "regressions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=STEPS, help=f"some of: {', '.join(STEPS)}")
    parser.add_argument("--work", type=Path, default=data.ROOT / "build" / "training")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from-round", type=int, default=0, help="go on from the shipped adapter, at this round")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - set(STEPS):
        parser.error(f"there is no step {unknown.pop()!r}")
    arguments.work.mkdir(parents=True, exist_ok=True)
    for step in arguments.steps:
        print(f"Step: {step}", flush=True)
        run(step, arguments)


def run(step: str, arguments: argparse.Namespace) -> None:
    # The processes that prepare lessons import this file too, and need none of these.
    if step == "sorter":
        from training.heads import fit_sentence_heads

        fit_sentence_heads()
    elif step == "regressions":
        from training.calibration import fit_regressions

        fit_regressions()
    else:
        train(step, arguments)


def train(family: Family, arguments: argparse.Namespace) -> None:
    from training.adapter import Trainer

    for number in range(arguments.from_round, len(ROUNDS[family])):
        name = arguments.work / f"{family}-{arguments.seed}-{number}"
        units = prepared(units_of_round(family, number, arguments.seed), name.with_suffix(".json"))
        trainer = Trainer(family, ROUNDS[family][number], arguments.device, arguments.seed)
        if number:
            trainer.read(adapter_of(family))
        trainer.train(units, name.with_suffix(".pt"))
        trainer.write(adapter_of(family))


if __name__ == "__main__":
    main()
