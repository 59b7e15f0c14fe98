"""Values whose SQL type is known only at the first call."""
