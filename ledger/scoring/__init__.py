"""Scores, bands and evidence. Pure NumPy."""
