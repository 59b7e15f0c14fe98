"""What Ruby has added or changed since 3.1, and Rails since 6.1."""
