"""Things that forecast discharge, under one contract."""
