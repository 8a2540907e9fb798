"""One file for each diagnostic: a recipe of layers, beside any stat that only it needs."""
