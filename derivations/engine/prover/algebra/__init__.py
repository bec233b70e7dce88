"""The exact normal form: polynomials in logs, exponentials, sums and indicators."""
