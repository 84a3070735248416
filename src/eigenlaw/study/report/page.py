"""results/report.html: one page that needs no other file."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import write_text
from eigenlaw.base.storage import read
from eigenlaw.plots.pages import data_address, render

TEMPLATE = Path(__file__).with_name("report.html.j2")


def write_report(
    outputs: list[Path], template: str, style: str, sections: dict[str, dict[str, Any]], claims: Path, answers: Path
) -> None:
    records, found = json.loads(claims.read_text(encoding="utf-8")), read(answers)
    for name, section in sections.items():
        section["image"], section["answer"] = data_address(section["image"]), found.get(name)
        section["claims"] = [record for record in records if record["figure"] == name]
    write_text(outputs[0], render(template, style, sections=sections, claims=records, findings=findings(sections)))


def findings(sections: dict[str, dict[str, Any]]) -> dict[str, list[tuple[str, str, str]]]:
    """Each figure under one heading, as its id, its words and a remark. One claim that differs puts a figure there."""
    holds, differs, new = [], [], []
    for name, section in sections.items():
        counts, total = Counter(claim["verdict"] for claim in section["claims"]), len(section["claims"])
        if section["answer"]:
            new.append((name, section["title"], f"– {section['answer']['headline']}"))
        elif counts["differs"]:
            first = next(claim for claim in section["claims"] if claim["verdict"] == "differs")
            statement = re.sub(r"( \([^()]*\))?\.$", "", first["statement"])
            more = f"; {counts['differs'] - 1} more differ" * (counts["differs"] > 1)
            differs.append((name, f"“{statement}”", f"– {first['measured']:.3g} against {first['expected']:.3g}{more}"))
        elif counts["holds"]:
            remark = f"– {counts['inconclusive']} of {total} claims inconclusive" * bool(counts["inconclusive"])
            holds.append((name, section["title"], remark))
        else:
            differs.append((name, section["title"], "– inconclusive"))
    return {"What holds": holds, "What differs from the lecture": differs, "What is new": new}
