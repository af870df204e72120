"""Whole jobs, composed from the rest."""
