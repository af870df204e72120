"""Prove, or debunk, a football forecasting record."""
