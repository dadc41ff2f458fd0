"""The steps from the cells of a table to its values: grid, scales, measures and sums."""
