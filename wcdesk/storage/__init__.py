"""Files in, projects in and out."""
