"""One recipe a file. A recipe holds no stat, and can do nothing that a `plot` cannot."""
