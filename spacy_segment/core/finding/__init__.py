"""Finding labelled passages: a weighted search for the query, improved by self-training."""
