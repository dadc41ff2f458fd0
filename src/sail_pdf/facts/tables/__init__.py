"""The steps from the cells of a table to its values: grid, measures, totals and balances."""
