"""From segmented Docs to text, tables and pages."""
