"""The command line of the benchmarks that make their rows from the corpus."""

import argparse


def corpus_parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--rows", type=int, default=60, help="the most of each kind")
    made.add_argument("--part", choices=("held_out", "sealed"), default="sealed", help="the folder of training/corpus")
    return made
