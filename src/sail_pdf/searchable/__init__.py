"""The job that writes copies of scans with hidden text."""
