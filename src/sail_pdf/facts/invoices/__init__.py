"""The steps from the lines of an invoice or a receipt to its fields."""
