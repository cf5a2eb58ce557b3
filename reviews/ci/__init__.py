"""Repositories on GitHub and GitLab: sign-in, artifacts, comments and commit statuses."""
