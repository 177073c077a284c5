"""The default aligner: a hidden Markov model over the topics of a collection."""
