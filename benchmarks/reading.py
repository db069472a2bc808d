"""The processor time and memory of `draft` on invented articles and chat logs, at three sizes.

python -m benchmarks.reading
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import wordfreq

from benchmarks.tables import heading, line

ROOT = Path(__file__).resolve().parent.parent
WORDS = wordfreq.top_n_list("en", 5_000)[100:]
PAGE = "<html><body><nav><a href='/'>Home</a></nav><main>{}</main><footer>Contact us</footer></body></html>"


def phrase(chance: random.Random, length: int) -> str:
    return " ".join(chance.choices(WORDS, k=length))


def write_articles(folder: Path, count: int) -> None:
    """Half are Markdown and half HTML, each with six questions and about 600 words."""
    chance = random.Random(0)
    folder.mkdir()
    for number in range(count):
        answers = (" ".join(f"We {phrase(chance, 14)}." for _ in range(6)) for _ in range(6))
        parts = [(f"How do I {phrase(chance, 5)}?", answer) for answer in answers]
        if number % 2:
            text = PAGE.format("".join(f"<h2>{question}</h2><p>{answer}</p>" for question, answer in parts))
        else:
            text = "".join(f"## {question}\n\n{answer}\n\n" for question, answer in parts)
        (folder / f"{number}.{'html' if number % 2 else 'md'}").write_text(text, encoding="utf-8")


def write_log(path: Path, count: int) -> None:
    """Conversations of four messages. Four in five of the users' messages are unlike any other."""
    chance = random.Random(0)
    common = [f"How do I {phrase(chance, 6)}?" for _ in range(200)]
    with path.open("w", encoding="utf-8") as stream:
        for number in range(count // 4):
            messages = []
            for _ in range(2):
                asked = chance.choice(common) if chance.random() < 0.2 else f"Can I {phrase(chance, 9)}?"
                asked += f" I am at user{number}@mail.example" if chance.random() < 0.05 else ""
                messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": phrase(chance, 50)}]
            stream.write(json.dumps({"messages": messages}) + "\n")


def measure(job: str, *arguments: str) -> None:
    command = [sys.executable, "-m", "sector_cli", "draft", "--quiet", "-o", f"{job}.csv", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "SECTOR_EVAL_CACHE": f"{job} cache"}
    _, status, usage = os.wait4(subprocess.Popen(command, env=environment).pid, 0)
    if status:
        sys.exit(f"{job} failed.")
    line(job, f"{usage.ru_utime + usage.ru_stime:.1f} s", f"{usage.ru_maxrss / 1e3:.0f} MB")


def main() -> None:
    heading("Drafting", "Input", "Processor time", "Peak memory")
    for count in (250, 500, 1_000):
        write_articles(Path(str(count)), count)
        measure(f"{count:,} articles", str(count))
    for count in (25_000, 50_000, 100_000):
        write_log(Path("log.jsonl"), count)
        measure(f"{count:,} messages", "--log", "log.jsonl")
    measure("1,000 articles and 100,000 messages", "1000", "--log", "log.jsonl")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
