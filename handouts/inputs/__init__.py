"""Readers of the files that users bring: text, tables and class lists."""
