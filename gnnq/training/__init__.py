"""Learners as LightningModules, and the data module that plays their dialogues."""
