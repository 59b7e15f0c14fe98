"""What the tests share: a database, real Ruby, and comparisons between the two."""
