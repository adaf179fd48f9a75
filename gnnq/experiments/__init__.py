"""Sweeps over recipes, tasks and seeds, and what is made of their results."""
