"""Typed English in and out: the parser, the wording and `Chat`."""
