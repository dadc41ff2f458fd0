"""The job that turns PDFs into a pages table."""
