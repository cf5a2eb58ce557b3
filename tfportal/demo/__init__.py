"""The demo estate: recorded scenarios, fed through the real pipeline."""
