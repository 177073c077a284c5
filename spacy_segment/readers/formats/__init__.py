"""A module for each format. Importing one registers it; its libraries load on first use."""

# ruff: noqa: F401
from . import captions, docbin, docx, html, mail, pdf, records, tables, text, transcripts
