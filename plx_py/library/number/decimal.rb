def exponent
  self.zero? || !self.finite? ? 0 : __sql("Integer", "plruby.dec_magnitude($0) + 1::int8", self)
end

def significant_digits
  self.finite? ? __sql("Size", "length(btrim(translate($0::text, '-.', ''), '0'))", self) : 0
end

def significant(digits)
  raise ArgumentError, "negative precision" if digits < 0
  digits == 0 || !finite? ? self : self.round(digits - self.exponent, :half_up)
end

def sqrt(digits)
  raise ArgumentError, "negative precision" if digits < 0
  raise FloatDomainError, "sqrt of negative value" if self < 0
  raise FloatDomainError, "sqrt of 'NaN'(Not a Number)" if nan?
  return self unless finite?
  __sql("BigDecimal", "trim_scale(sqrt($0))",
    __sql("BigDecimal", "round($0, scale($0) + $1::int)", self, digits + 16))
end

def sign(text)
  return text.to_s.lstrip.start_with?("-") ? -1 : 1 if zero?
  nan? ? 0 : (finite? ? 2 : 3) * (negative? ? -1 : 1)
end
