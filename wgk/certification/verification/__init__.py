"""Verification of a certificate against its data. Evidence is checked with no solver code."""
