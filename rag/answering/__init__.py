"""Quoting, generation and verification."""
