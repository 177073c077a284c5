"""An e-mail's decoded text. Its subject, addresses and date are the document's fields."""

import email
import re
from collections.abc import Iterator
from email import policy
from typing import Any

from ..document import Document, Part
from ..files import DEFAULT_ENCODING, Source, without_surrogates
from ..registry import register_format
from . import html
from .richtext import to_document

OPENING = re.compile(r"(?i)(?:Received|Return-Path|Delivered-To|MIME-Version|Message-ID):")
# HTML with this many times the words of its plain alternative has more to say than it.
WORD_RATIO = 1.5

# After the soft line break of quoted-printable (RFC 2045), and where the library trips over it.
_PADDING = re.compile(rb"(?im)(=|^Content-Transfer-Encoding: *\S+)[ \t]+$")
_TAG = re.compile(rb"(?is)<style.{0,50000}?</style>|<[^<>]*>|&nbsp;")
_SHOWN_HEADERS = ("Subject", "From", "To", "Cc", "Date")
# Outlook writes these larger character sets under the names of the smaller.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gbk", "shift_jis": "cp932", "euc-kr": "cp949"}
_SUPERSETS["ks_c_5601-1987"] = "cp949"


@register_format("eml", [".eml"])
def read_mail(source: Source) -> Iterator[Document]:
    data = source.read_bytes(html.MAX_MEGABYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
    data = _PADDING.sub(rb"\1", b"\n".join(data.splitlines()))
    message = email.message_from_bytes(data, policy=policy.default)
    dropped: list[tuple[str, str]] = []
    try:
        fields = {name.lower(): text for name, text in _headers(message)}
        bodies = list(_bodies(message, dropped))
    # The library parses a header when it is read, and lets its own faults through.
    except (AttributeError, IndexError, TypeError):
        raise ValueError("this e-mail has a damaged header. Save it again.") from None
    parts: list[Part] = []
    for body in bodies:
        text = _decode(body, source)
        if body.get_content_subtype() == "html":
            kept, left_out = html.read_page(html.parse(text))
            parts, dropped = parts + kept, dropped + left_out
        else:
            parts += [Part("paragraph", lines) for lines in re.split(r"\n\n+", text) if lines]
    document = to_document(parts, dropped)._replace(fields=fields)
    is_plain = all(body.get_content_subtype() == "plain" for body in bodies)
    yield document._replace(blocks=()) if is_plain else document


def _headers(message: Any) -> list[tuple[str, str]]:
    return [(n, without_surrogates(str(message[n]))) for n in _SHOWN_HEADERS if n in message]


def _bodies(part: Any, dropped: list[tuple[str, str]]) -> Iterator[Any]:
    """The texts that a mail program shows, also those of forwarded messages."""
    dropped += [(f"{name}: {text}", "mail header") for name, text in _headers(part)]
    kind = part.get_content_type()
    if part.is_multipart():
        children = part.get_payload()
        if kind == "multipart/alternative" and children:
            children = [max(children, key=_n_words)]
        for child in children:
            yield from _bodies(child, dropped)
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        yield part
    elif kind.startswith("multipart/"):
        raise ValueError("this e-mail's parts lack their boundary. Save it again.")
    else:
        dropped.append((without_surrogates(part.get_filename() or kind), "attachment"))


def _n_words(alternative: Any) -> float:
    total = 0.0
    for part in (part for part in alternative.walk() if part.get_content_maintype() == "text"):
        data = part.get_payload(decode=True) or b""
        is_html = part.get_content_subtype() == "html"
        total += len(_TAG.sub(b" ", data).split()) / WORD_RATIO if is_html else len(data.split())
    return total


def _decode(body: Any, source: Source) -> str:
    charset = body.get_content_charset("us-ascii")
    if source.encoding != DEFAULT_ENCODING or charset == "us-ascii":
        charset = source.encoding
    try:
        text = body.get_payload(decode=True).decode(_SUPERSETS.get(charset, charset))
    except (LookupError, ValueError):
        raise Source(source.path, encoding=charset).encoding_error() from None
    text = without_surrogates(text).replace("\r\n", "\n").lstrip("\ufeff").rstrip()
    if str(body.get_param("format")).lower() == "flowed":  # RFC 3676
        gap = "" if str(body.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?:>+ ?| )?(?=[^\n])", gap, text)
    return text
