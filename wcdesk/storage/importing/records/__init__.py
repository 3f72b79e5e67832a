"""From series and tables to the project's records."""
