"""Builds the site: pages, tables and the results file, written whole or not at all."""
