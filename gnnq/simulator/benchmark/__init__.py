"""PyDial's agenda-based user and its noisy channel."""
