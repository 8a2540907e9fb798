"""From computed stats to a Figure: marks, axes, legends and text."""
