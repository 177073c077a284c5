"""Finding labelled passages, with the aligner's evidence and its forward-backward pass."""
