"""`handouts proofread`: the wrong steps of notes in LaTeX, Markdown and notebooks."""
