"""Text to a tree, and back. The tree keeps the formula as it was typed."""
