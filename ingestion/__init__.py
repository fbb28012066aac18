"""From a file to a published version."""
