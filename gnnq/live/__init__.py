"""A live dialogue for a host program, and its saved state."""
