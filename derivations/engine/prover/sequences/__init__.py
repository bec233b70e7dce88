"""Proofs about sequences: by their rules, by induction, and by their closed forms."""
