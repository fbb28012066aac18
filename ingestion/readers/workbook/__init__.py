"""Spreadsheets: each visible sheet, with its merged cells, and values as they are displayed."""
