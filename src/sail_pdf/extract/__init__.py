"""The command that gets typed values and fields out of a pages table."""
