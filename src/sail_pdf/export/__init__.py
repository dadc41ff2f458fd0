"""Files made from the rows of a pages table."""
