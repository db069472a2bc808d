"""JUnit XML: a test case for each row, and one for each gate."""

from collections import Counter
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sector_cli.analysis.evaluation import Evaluation
from sector_cli.reports.overview import figure, row_changes, title_of
from sector_cli.text.display import shorten, visible


def render(evaluation: Evaluation) -> str:
    root = Element("testsuites", name="sector-eval")
    _add_rows(SubElement(root, "testsuite", name=visible(evaluation.result.bank.table.name)), evaluation)
    if evaluation.gates:
        suite = SubElement(root, "testsuite", name="gates")
        for gate, name in zip(evaluation.gates, _distinct(gate.name for gate in evaluation.gates), strict=True):
            case = SubElement(suite, "testcase", classname="sector-eval.gates", name=name)
            if not gate.passed:
                SubElement(case, "failure", message=visible(gate.detail), type="gate").text = visible(gate.detail)
    for node in (root, *root):
        counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        node.attrib.update({name: str(len(node.findall(f".//{tag}"))) for name, tag in counts.items()})
    indent(root)
    # GitLab and Jenkins would attach the file that such a text names.
    xml = tostring(root, encoding="unicode").replace("[[ATTACHMENT|", "[[ATTACHMENT\\|")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'


def _distinct(names: Iterable[str]) -> Iterator[str]:
    """GitLab shows only the first of two cases with one name."""
    seen: Counter[str] = Counter()
    for name in names:
        free = name
        while free in seen:
            seen[name] += 1
            free = f"{name} ({seen[name]})"
        seen[free] = 1
        yield free


def _add_rows(suite: Element, evaluation: Evaluation) -> None:
    result, scores = evaluation.result, evaluation.scores
    new_failures, how = set(evaluation.changes.new_failures if evaluation.changes else ()), row_changes(evaluation)
    # CI systems follow a test by its name, so the name leaves out the row's number, which changes.
    names = _distinct(visible(shorten(title_of(result, index), 200)) or "(empty)" for index in range(len(result)))
    for index, name in enumerate(names):
        case = SubElement(suite, "testcase", classname="sector-eval.rows", name=name)
        verdict, reason = (
            (result.verdicts[index], result.reasons[index]) if result.verdicts else ("unscored", "no pass rule")
        )
        if verdict == "pass" and index not in how:
            continue
        row = result.bank.row(index)
        findings = [line for line in (reason, *how.get(index, ())) if line]
        # GitLab shows a failure's body and drops its message, so the body has the reason too.
        lines = [*findings, f"Row {row.number}", f"Expected: {row.expected}", f"Response: {row.response}"]
        lines += [f"{key}: {figure(values[index])}" for key, values in scores.items()]
        if result.outcomes[index].is_in_doubt:
            lines.append("This verdict is doubtful.")
        message, body = visible(" ".join(findings)), visible("\n".join(lines))
        if verdict == "fail" or index in new_failures:
            kind = result.outcomes[index].kind or verdict
            SubElement(case, "failure", message=message, type=visible(kind)).text = body
            continue
        if verdict != "pass":
            SubElement(case, "skipped", message=message)
        SubElement(case, "system-out").text = body
