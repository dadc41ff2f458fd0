"""A page's picture with boxes on it."""
