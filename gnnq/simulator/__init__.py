"""The user's side of a dialogue, and the environments that pit it against the system."""
