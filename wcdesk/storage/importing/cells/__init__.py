"""What a cell holds: a number, a date, a unit or a word."""
