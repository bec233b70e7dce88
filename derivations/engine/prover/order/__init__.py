"""The signs that a normal form can take in a case."""
