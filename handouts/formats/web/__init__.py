"""HTML: our own pages, and question banks for learning platforms."""
