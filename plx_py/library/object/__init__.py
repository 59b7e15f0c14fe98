"""What values of every class can do."""
