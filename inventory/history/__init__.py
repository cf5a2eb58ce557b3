"""What follows from stored events: explanations, transfers and orphans."""
