"""The boundary models, which say how likely a cut is at each place."""
