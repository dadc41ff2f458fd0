"""Functions that take a DataFrame and give a DataFrame."""
