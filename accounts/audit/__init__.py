"""Who did what, in a log that cannot be changed unnoticed."""
