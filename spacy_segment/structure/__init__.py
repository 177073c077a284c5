"""The blocks that a document is made of."""
