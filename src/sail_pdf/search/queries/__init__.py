"""From a query as it was typed to the terms and patterns that are looked up."""
