"""Verdicts: exact proofs, and the search for counterexamples."""
