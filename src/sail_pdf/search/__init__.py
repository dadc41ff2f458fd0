"""The jobs that index pages and search them."""
