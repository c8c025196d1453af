"""Beyond doubles: the last digits, the rank, and rows that doubles cannot evaluate."""
