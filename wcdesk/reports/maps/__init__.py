"""Kriged maps: their charts, the page and appendix that explain them, and the files they are exported as."""
