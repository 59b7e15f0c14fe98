"""Ruby types, and what is known about variables at each point of a body."""
