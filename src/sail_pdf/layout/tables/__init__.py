"""Find tables and their cells, from words and rules. Distances are measured in ems of the page's ordinary type."""
