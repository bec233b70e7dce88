"""From sheets to files: read, prove, write, and only then move into place."""
