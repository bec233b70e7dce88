"""What takes more than algebra: inequalities, limits, derivatives and integrals."""
