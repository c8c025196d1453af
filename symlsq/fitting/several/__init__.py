"""Several data sets: the groups of one table, or many tables at once."""
