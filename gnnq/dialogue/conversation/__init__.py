"""The rules of a conversation with a person, where they differ from the benchmark's."""
