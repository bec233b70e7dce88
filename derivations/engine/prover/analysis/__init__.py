"""Limits, integrals and monotonicity."""
