"""Checking other people's claims."""
