"""The output of `terraform apply`, as JSON lines or as text."""
