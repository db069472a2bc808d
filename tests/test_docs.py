import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from sector_cli.workflows.common.settings.schema import Settings, load_settings
from tests.cli_reference import reference
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "cli.md").read_text() == reference(), "run: make docs"


def test_the_manual_shows_the_tested_plugin():
    assert blocks(ROOT / "docs" / "plugins.md", "python") == [(ROOT / "examples" / "plugin" / "brevity.py").read_text()]


def test_every_setting_is_documented():
    text = (ROOT / "docs" / "configuration.md").read_text()
    assert [name for name in Settings.model_fields if not re.search(rf"`\[?{name}\]?`", text)] == ["options"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (file, anchor)


@pytest.mark.model
def test_the_tutorial_runs_as_printed():
    """A line of its output may end in "...", and lines may be left out."""
    shutil.copytree(ROOT / "examples", "examples")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    steps = re.split(r"(?m)^\$ ", "".join(blocks(ROOT / "docs" / "tutorial.md", "console")))[1:]
    assert len(steps) > 8
    for step in steps:
        command, *printed = step.splitlines()
        if command.startswith("cd "):
            os.chdir(command.removeprefix("cd "))
            continue
        keys = "".join(re.findall(r"# press (\w)", command))
        done = subprocess.run(command, shell=True, input=keys, capture_output=True, text=True, env=environment)
        lines = [line.strip() for line in done.stdout.splitlines()]
        assert done.returncode == (1 if "Gate FAILED" in step else 0), done.stdout + done.stderr
        for wanted in filter(None, map(str.strip, printed)):
            start, dots, _ = wanted.partition("...")
            assert any(line.startswith(start) if dots else line == wanted for line in lines), (wanted, done.stdout)
        if "Gate FAILED" in step:
            gated_report = Path("report.html").read_text()
    assert "A gate failed" in gated_report and "2 answers broke" in gated_report


@pytest.mark.model
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_work(page):
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "toml"):
        if "metrics" in tomllib.loads(text):
            Path("example.toml").write_text(text)
            assert load_settings(Path("example.toml"), {}).options
