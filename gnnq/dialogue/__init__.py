"""The system's side of a dialogue, shared by the simulator and the live `Dialogue`."""
