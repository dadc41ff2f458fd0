"""The job that reports on a pages table."""
