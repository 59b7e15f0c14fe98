"""JSON values, whose class is known only at run time."""
