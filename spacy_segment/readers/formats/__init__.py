"""A module for each format. Importing one registers it; its libraries load on first use."""

from . import captions, docbin, docx, html, pdf, records, tables, text, transcripts  # noqa: F401
