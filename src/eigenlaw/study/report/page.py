"""results/report.html: one page that needs no other file."""

import base64
import json
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import write_text
from eigenlaw.base.storage import FORMAT_VERSION

TEMPLATE = Path(__file__).with_name("report.html.j2")


def write_report(outputs: list[Path], template: str, sections: dict[str, dict[str, Any]], claims: Path) -> None:
    from jinja2 import Environment, StrictUndefined

    records = json.loads(claims.read_text(encoding="utf-8"))
    for name, section in sections.items():
        section["image"] = base64.b64encode(section["image"].read_bytes()).decode()
        section["claims"] = [record for record in records if record["figure"] == name]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = _number
    page = environment.from_string(template).render(sections=sections, claims=records, format_version=FORMAT_VERSION)
    write_text(outputs[0], page)


def _number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.3g}"
