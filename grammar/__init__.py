"""The language: a spec is validated, expanded into layers, tallied, and compiled to neutral figures."""
