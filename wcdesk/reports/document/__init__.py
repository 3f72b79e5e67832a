"""The blocks that documents are made of, and their writers."""
