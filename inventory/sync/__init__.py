"""From a store to stored history: list, fetch, read, write."""
