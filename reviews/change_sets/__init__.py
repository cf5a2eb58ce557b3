"""The plans of one commit or pull request, across workspaces."""
