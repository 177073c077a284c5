"""From files to Docs: documents, transcripts, records and gold segmentations."""

from .document import Document
from .documents import read_docs
from .files import Source
from .gold import read_gold
from .registry import register_format

__all__ = ["Document", "Source", "read_docs", "read_gold", "register_format"]
