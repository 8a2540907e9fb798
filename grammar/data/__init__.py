"""From files and frames to tallies."""
