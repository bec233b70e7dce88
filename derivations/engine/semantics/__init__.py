"""What a tree means under its `given` lines: its term, its shape and its domain."""
