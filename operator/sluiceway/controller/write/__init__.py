"""From decisions to the API server: which write goes first, and what follows when one fails."""
