"""An index's files and formats."""
