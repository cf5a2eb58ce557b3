"""Sources, workspaces, their versions and the history of their objects."""
