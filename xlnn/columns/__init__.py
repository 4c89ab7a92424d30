"""Column kinds, the data rules, and coding cells as numbers."""
