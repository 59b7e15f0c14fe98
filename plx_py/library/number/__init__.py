"""Integer, Float, BigDecimal, Rational and Math."""
