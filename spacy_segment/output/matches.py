"""Found passages as text, JSON and rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..describe.sections import page_at
from ..timing import get_end_time, get_start_time
from ..topics.matches import Verdict, get_findings, get_match_score, get_threshold, verdict_of
from .outline import places
from .records import document_line
from .rows import Row
from .strings import count_of, printable, wrap

COLUMNS = (
    *("id", "label", "score", "page", "start_time", "end_time", "start_char", "end_char", "text"),
    *("verdict", "candidate_score", "candidate"),
)
_GLIMPSE = 160  # characters of a candidate that is surely no match


def to_text(doc: Doc, spans_key: str) -> tuple[str, dict[str, Verdict]]:
    """Each label's verdict and its matches or best candidate; for `with_totals`, the verdicts."""
    findings, threshold = get_findings(doc, spans_key), get_threshold(doc, spans_key)
    lines = [str(doc.user_data["id"])]
    for label, (verdict, _, best, _) in findings.items():
        lines.append(f"  {label}: {verdict}")
        matches = _matches(doc, spans_key, label)
        shown = matches or ([] if best is None else [best])
        for span, place in zip(shown, places(doc, shown), strict=True):
            score, text = get_match_score(span) or 0, span.text
            if not matches:
                note = ", best candidate, no match"
            else:
                note = ", doubtful" * (verdict_of(score, threshold) != verdict)
            if verdict == "absent" and len(text) > _GLIMPSE:
                text = text[:_GLIMPSE] + "…"
            lines += [f"    [{place}, score {score:.2f}{note}]", *wrap(text, 6)]
    return printable(lines), {label: finding.verdict for label, finding in findings.items()}


def with_totals(results: Iterable[tuple[str, dict[str, Verdict]]]) -> Iterator[str]:
    n_documents, totals = 0, defaultdict[str, Counter[Verdict]](Counter)
    for text, verdicts in results:
        yield "\n" * bool(n_documents) + text
        n_documents += 1
        for label, verdict in verdicts.items():
            totals[label][verdict] += 1
    if n_documents > 1:
        whole = count_of(n_documents, "document")
        lines = (
            f"{label}: found in {n['found']:,} of {whole}, doubtful in {n['doubtful']:,}, "
            f"absent from {n['absent']:,}"
            for label, n in totals.items()
        )
        yield printable(["", *lines])


def to_json(doc: Doc, spans_key: str) -> str:
    labels = {
        label: {"verdict": verdict, "best": None if best is None else _fields(best)}
        for label, (verdict, _, best, _) in get_findings(doc, spans_key).items()
    }
    matches = [_fields(match) for match in doc.spans[spans_key]]
    return document_line(doc, {"matches": matches, "labels": labels})


def match_rows(doc: Doc, spans_key: str) -> list[Row]:
    """A row for each match, then one with the best candidate for each label that has none."""
    findings, matches = get_findings(doc, spans_key), doc.spans[spans_key]
    rows = [_fields(match) for match in matches]
    for label, (_, score, best, _) in findings.items():
        if not _matches(doc, spans_key, label):
            rows.append({"label": label, "candidate_score": score, "candidate": _text(best)})
    return [r | {"id": doc.user_data["id"], "verdict": findings[r["label"]].verdict} for r in rows]


def table_rows(doc: Doc, spans_key: str) -> list[Row]:
    row = {"id": doc.user_data["id"]}
    for label, (verdict, score, best, _) in get_findings(doc, spans_key).items():
        text = "\n\n".join(match.text for match in _matches(doc, spans_key, label))
        cells = text, verdict, score, "" if text else _text(best)
        row |= dict(zip(columns_of(label), cells, strict=True))
    return [row]


def columns_of(label: str) -> list[str]:
    name = "id (label)" if label == "id" else label
    return [name, f"{name}: verdict", f"{name}: score", f"{name}: candidate"]


def _matches(doc: Doc, spans_key: str, label: str) -> list[Span]:
    return [match for match in doc.spans[spans_key] if match.label_ == label]


def _text(span: Span | None) -> str:
    return "" if span is None else span.text


def _fields(match: Span) -> dict[str, Any]:
    fields = {
        "label": match.label_,
        "start_char": match.start_char,
        "end_char": match.end_char,
        "text": match.text,
        "score": get_match_score(match),
        "page": page_at(match),
        "start_time": get_start_time(match),
        "end_time": get_end_time(match),
    }
    return {name: value for name, value in fields.items() if value is not None}
