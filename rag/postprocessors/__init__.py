"""The stages between retrieval and answering."""
