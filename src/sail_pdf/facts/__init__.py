"""Numbers, the values of tables and the fields of invoices, from pages. No Spark."""
