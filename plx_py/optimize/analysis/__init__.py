"""What the rewrites ask about a piece of IR."""
