"""Asking AWS itself whether something exists. It is off until an account is given a role."""
