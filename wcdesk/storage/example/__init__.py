"""The simulated example county, written as an office's files and read back through the importer."""
