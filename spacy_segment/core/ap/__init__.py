"""Affinity propagation for segmentation (Kazantseva and Szpakowicz, 2011)."""
