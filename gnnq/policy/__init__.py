"""Policies, their files, and the live dialogue."""
