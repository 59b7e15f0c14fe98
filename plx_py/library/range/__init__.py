"""Range, and the loops that count."""
