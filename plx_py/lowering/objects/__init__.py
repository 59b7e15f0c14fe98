"""How collections are stored, changed in place, and handed to SQL."""
