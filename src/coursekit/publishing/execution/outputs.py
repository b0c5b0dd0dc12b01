"""Which outputs may be published, and which parts of them differ in every run."""

import re
from typing import Any

from ..source.cells import Cell
from ..source.page import require_passed

EXPLORER = "application/vnd.vegalite.v5+json"

# tqdm.auto announces that it falls back to a bar made of text, and names a path on this machine.
_NO_WIDGETS = r".*TqdmWarning: IProgress not found.*\n.*\n"
_PROGRESS_BAR = r"[^\r\n]*\[[\d:]+(?:<[\d:?]+)?, +[\d.?]+\w*/\w+[^\r\n]*\] *|\x1b\[A"
# Left out when outputs are compared, by sync and by nbval. None of them is a result.
INCIDENTAL = [
    _NO_WIDGETS,
    rf"(?m)^(?:{_PROGRESS_BAR})",
    r"(?m)^(?:CPU times|Wall time): .*",
    r"(?m)^.* per loop \(mean ± std\. dev\..*",
    r" at 0x[0-9a-fA-F]+",
    # The random ids of a pandas Styler, an Altair chart and Matplotlib's SVG, and the last's date.
    r"""(?<=[#"'])(?:T_[0-9a-f]{5}|altair-viz-[0-9a-f]{32}|[mp][0-9a-f]{10})""",
    r"<dc:date>.*",
]
_ENTRIES = r"[^\s,\[\]]+(?:,?\s+[^\s,\[\]]+){2}"
# pandas follows what it shortens with the true size. NumPy keeps three entries or rows at each end.
_SHORTENED = re.compile(
    r"^\[\d+ rows x \d+ columns\]$|^ *\.\.+ *$(?s:.*)[Ll]ength[:=]"
    rf"|\[\s*{_ENTRIES},?\s+\.\.\.,?\s+{_ENTRIES}\]|^ +\.\.\.,?\n+ +\[",
    re.MULTILINE,
)


def without_incidentals(text: str) -> str:
    for pattern in INCIDENTAL:
        text = re.sub(pattern, "", text)
    return text


def vet(cell: Cell, outputs: list[dict[str, Any]], *, allow_stderr: bool) -> None:
    """Refuse outputs that should not be published."""
    for output in outputs:
        if output.get("name") == "stderr":
            output["text"] = re.sub(_NO_WIDGETS, "", output["text"])
            if without_incidentals(output["text"]).strip() and not allow_stderr:
                raise cell.error(
                    "this cell let a warning escape. Catch it, or set execute.stderr_output:\n"
                    + output["text"]
                )
        # Neither nbval nor sync could notice a change in what is not shown.
        if _SHORTENED.search(output.get("text") or output.get("data", {}).get("text/plain", "")):
            raise cell.error("this cell hides rows or columns behind '...'; show fewer, or all")
    require_passed(cell, outputs)
