"""Found passages as text, JSON and rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..annotations import get_page
from ..timing import get_end_time, get_start_time
from ..topics.matches import get_best_scores, get_match_score, is_doubtful
from .outline import places
from .records import json_line
from .rows import Row
from .strings import count_of, printable, wrap

COLUMNS = "id", "label", "score", "page", "start_time", "end_time", "start_char", "end_char", "text"


def to_text(doc: Doc, spans_key: str) -> tuple[str, dict[str, bool]]:
    """Each label's matches or their lack; and for `with_totals`, whether it has any."""
    matches = list(doc.spans[spans_key])
    placed = list(zip(matches, places(doc, matches), strict=True))
    lines, has_label = [str(doc.user_data["id"])], {}
    for label, best in get_best_scores(doc, spans_key).items():
        own = [(match, place) for match, place in placed if match.label_ == label]
        has_label[label] = bool(own)
        for match, place in own:
            score = get_match_score(match) or 0
            doubt = ", doubtful" if is_doubtful(score) else ""
            lines += [f"  {label}  [{place}, score {score:.2f}{doubt}]", *wrap(match.text, 4)]
        if not own:
            doubt = f"  [doubtful: a passage scores {best:.2f}]" if is_doubtful(best) else ""
            lines.append(f"  {label}: none{doubt}")
    return printable(lines), has_label


def with_totals(results: Iterable[tuple[str, dict[str, bool]]]) -> Iterator[str]:
    n_documents, totals = 0, Counter[str]()
    for text, has_label in results:
        yield "\n" * bool(n_documents) + text
        n_documents += 1
        totals.update({label: int(has_one) for label, has_one in has_label.items()})
    if n_documents > 1:
        whole = count_of(n_documents, "document")
        yield printable(["", *(f"{label}: in {n:,} of {whole}" for label, n in totals.items())])


def to_json(doc: Doc, spans_key: str) -> str:
    return json_line(doc, "matches", [_fields(match) for match in doc.spans[spans_key]])


def match_rows(doc: Doc, spans_key: str) -> list[Row]:
    return [{"id": doc.user_data["id"]} | _fields(match) for match in doc.spans[spans_key]]


def table_rows(doc: Doc, spans_key: str) -> list[Row]:
    texts: dict[str, list[str]] = {}
    for match in doc.spans[spans_key]:
        texts.setdefault(column_of(match.label_), []).append(match.text)
    return [{"id": doc.user_data["id"]} | {k: "\n\n".join(parts) for k, parts in texts.items()}]


def column_of(label: str) -> str:
    return "id (label)" if label == "id" else label


def _fields(match: Span) -> dict[str, Any]:
    fields = {
        "label": match.label_,
        "start_char": match.start_char,
        "end_char": match.end_char,
        "text": match.text,
        "score": get_match_score(match),
        "page": get_page(match),
        "start_time": get_start_time(match),
        "end_time": get_end_time(match),
    }
    return {name: value for name, value in fields.items() if value is not None}
