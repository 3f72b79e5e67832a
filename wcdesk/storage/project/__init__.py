"""Project files, as JSON or as a workbook."""
