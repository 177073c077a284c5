"""The problem of cutting one document, its limits, and the dynamic programme."""
