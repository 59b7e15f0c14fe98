"""Objects that outlive their variables, or have several names: their storage, and handles to it."""
