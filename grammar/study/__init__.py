"""A spec opened on its data: the roles of columns, the outcome, rows left out, groups, tallies and variance."""
