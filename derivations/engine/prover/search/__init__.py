"""The search for a point of the domain where a claim fails."""
