"""Terraform's file formats in plain Python: reading, masking, comparing and judging them."""
