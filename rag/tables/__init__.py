"""Exact answers from whole tables."""
