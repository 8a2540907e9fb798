"""From files and tables to typed columns."""
