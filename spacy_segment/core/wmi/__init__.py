"""Weighted mutual information as published (Sun, Zhou, Zha and Yen, 2006)."""
