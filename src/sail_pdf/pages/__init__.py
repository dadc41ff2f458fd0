"""The pages table: its schema, reading it and writing it."""
