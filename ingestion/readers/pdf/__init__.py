"""PDFs and scans. Both become words and rules on a page, and one layout analysis reads those."""

from ingestion.readers.pdf.reader import read_pdf

__all__ = ["read_pdf"]
