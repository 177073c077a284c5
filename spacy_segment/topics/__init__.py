"""Between Docs and the core, for aligning a collection's topics and finding named passages."""
