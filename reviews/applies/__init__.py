"""What became of a plan when it was applied."""
