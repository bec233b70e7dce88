"""HTML: our own pages, and the markup that learning platforms get too."""
