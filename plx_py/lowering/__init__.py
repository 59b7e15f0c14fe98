"""Ruby syntax to plpgsql IR: one walk that types and lowers, repeated until types settle."""
