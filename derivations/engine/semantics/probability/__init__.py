"""Events, random variables and joint distributions, as ordinary terms in hidden unknowns."""
