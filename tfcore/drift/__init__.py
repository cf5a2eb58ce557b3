"""Where the state, the real objects and the code disagree, and the ways to settle it."""
