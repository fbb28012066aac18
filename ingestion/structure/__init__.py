"""Headings, table headers, continued tables and contact blocks."""
