"""The record: entry kinds, their rules, writing, verifying and the track record."""
