"""One row per file, as a table, CSV or JUnit XML."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

from engines.cli.commands import Exit, Report
from engines.core import counted, csv_text

_HEADINGS = ("file", "verdict", "seconds", "detail")
_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_WIDEST_DETAIL = 120


@dataclass(frozen=True)
class Row:
    """`result` is the JSON object that the file's own command would print."""

    file: str
    exit: Exit
    verdict: str
    detail: str
    seconds: float = 0.0
    result: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def from_report(cls, file: str, report: Report, seconds: float) -> Row:
        return cls(file, report.exit, *_verdict_and_detail(report), seconds, report.as_json())

    def as_json(self) -> dict[str, object]:
        cells = dict(zip(_HEADINGS, self.cells(), strict=True))
        return {"diagnostics": [], **self.result, **cells, "exit": int(self.exit)}

    def cells(self) -> tuple[str, str, float, str]:
        return self.file, self.verdict, round(self.seconds, 2), self.detail


def _verdict_and_detail(report: Report) -> tuple[str, str]:
    data: Mapping[str, Any] = report.data
    if report.exit is Exit.BAD_INPUT:
        first = next(each for each in report.diagnostics if each.severity == "error")
        return "error", f"line {first.line}: {first.message}" if first.span else first.message
    if "assertions" in data:
        if not data["assertions"]:
            return "loaded", "no assertions"
        verdict = {Exit.HOLDS: "passed", Exit.REFUTED: "failed"}.get(report.exit, "unknown")
        return verdict, _tally(data["assertions"], "passed", "text")
    if "properties" in data:
        return data["verdict"], _tally(data["properties"], "valid", "name")
    if failure := data.get("failure"):
        return data["verdict"], f"line {failure['line']}: {failure['event']} cannot be explained"
    if "verdict" in data:
        return data["verdict"], counted(data["events"], "event")
    return "unknown", "; ".join(each.message for each in report.diagnostics)


def _tally(checks: Sequence[Mapping[str, Any]], good: str, name_key: str) -> str:
    others = [
        f"{check['verdict']}: {check[name_key]}" for check in checks if check["verdict"] != good
    ]
    return "; ".join([f"{len(checks) - len(others)} of {len(checks)} {good}", *others])


def summary(rows: Sequence[Row]) -> str:
    verdicts = Counter(row.verdict for row in rows).most_common()
    return f"{counted(len(rows), 'file')}: " + ", ".join(f"{n} {name}" for name, n in verdicts)


def table_text(rows: Sequence[Row]) -> str:
    cells = [_HEADINGS]
    cells += [
        (_on_one_line(row.file), row.verdict, f"{row.seconds:.2f}", _on_one_line(row.detail))
        for row in rows
    ]
    widths = [max(len(line[column]) for line in cells) for column in range(3)]
    return "\n".join(
        f"{file:{widths[0]}}  {verdict:{widths[1]}}  {seconds:>{widths[2]}}  {_shortened(detail)}"
        for file, verdict, seconds, detail in cells
    )


def _on_one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST_DETAIL else text[: _WIDEST_DETAIL - 3] + "..."


def csv_report(rows: Sequence[Row]) -> str:
    return csv_text([_HEADINGS, *(row.cells() for row in rows)])


def junit_report(rows: Sequence[Row]) -> str:
    """A refuted file is a failure. A broken or undecided one is an error: it has not passed."""
    failures = sum(row.exit is Exit.REFUTED for row in rows)
    errors = sum(row.exit is not Exit.HOLDS for row in rows) - failures
    suites = ElementTree.Element("testsuites")
    totals = {"tests": len(rows), "failures": failures, "errors": errors}
    suite = ElementTree.SubElement(
        suites, "testsuite", {key: str(value) for key, value in totals.items()}, name="triptych"
    )
    for row in rows:
        case = ElementTree.SubElement(
            suite, "testcase", classname="triptych", name=row.file, time=f"{row.seconds:.2f}"
        )
        if row.exit is not Exit.HOLDS:
            tag = "failure" if row.exit is Exit.REFUTED else "error"
            ElementTree.SubElement(case, tag, type=row.verdict, message=row.detail)
    ElementTree.indent(suites)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(suites, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'
