"""What a spec may say, and how its text becomes validated objects."""
