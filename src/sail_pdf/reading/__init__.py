"""A page in, a row out."""
