"""Bytes in, proofs out: an append-only log that knows nothing of football."""
