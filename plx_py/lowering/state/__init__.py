"""What a round of lowering works on: its context, values, facts and the method tables."""
