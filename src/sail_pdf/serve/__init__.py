"""The search page: a server on loopback over the jobs that read, index and search."""
