def floats(other)
  a = self.to_f
  b = other.to_f
end

def float_div(a, b)
  raise ZeroDivisionError, "divided by 0" if b == 0
  (a / b).floor
end

def float_divmod(a, b)
  [__sql("Integer", "plruby.flo_quotient($0, $1)", a, b), a % b]
end

def float_remainder(a, b)
  rest = a % b
  crossed = rest != 0 && (a < 0 && b > 0 || a > 0 && b < 0)
  crossed ? (b.finite? ? rest - b : a) : rest
end

def decimals(other)
  a = self.to_d
  b = other.to_d
end

def decimal_div(a, b)
  __sql("BigDecimal", "plruby.dec_div($0, $1)", a, b).to_i
end

def decimal_divmod(a, b)
  [__sql("BigDecimal", "plruby.dec_div($0, $1)", a, b), a % b]
end

def decimal_remainder(a, b)
  __sql("BigDecimal", "$0 % $1", a, b)
end

def strict_integer(value, base, exception)
  if value.nil?
    raise TypeError, "can't convert nil into Integer" if exception
  elsif value.__numeric?
    raise ArgumentError, "base specified for non string value" if base != 0
    value.to_i
  elsif value.__textual?
    parsed = __sql("Integer?", "plruby.int_parse($0, $1)", value.to_s, base)
    if exception && parsed.nil?
      raise ArgumentError, "invalid value for Integer(): #{value.to_s.inspect}"
    end
    parsed
  elsif exception
    raise TypeError, "can't convert #{value.inspect} into Integer"
  end
end

def strict_float(value, exception)
  if value.nil?
    raise TypeError, "can't convert nil into Float" if exception
  elsif value.__numeric?
    value.to_f
  elsif value.__textual?
    parsed = __sql("Float?", "plruby.flo_parse($0)", __modern? ? value.to_s.__whole_point : value.to_s)
    if exception && parsed.nil?
      raise ArgumentError, "invalid value for Float(): #{value.to_s.inspect}"
    end
    parsed
  elsif exception
    raise TypeError, "can't convert #{value.inspect} into Float"
  end
end

def strict_bigdecimal(value, digits, exception)
  raise TypeError, "precision is nil" if digits.nil? && !__kind?(digits, "Nil")
  if value.nil?
    raise TypeError, "can't convert nil into BigDecimal" if exception
  elsif value.__numeric?
    raise ArgumentError, "negative precision" if digits && digits < 0
    if value.is_a?(Float)
      raise ArgumentError, "can't omit precision for a Float." if digits.nil?
      raise ArgumentError, "precision too large." if digits > 16
      if digits == 0
        value.to_d
      else
        __sql("BigDecimal", "plruby.flo_to_digits($0, $1)", value.to_f, digits)
      end
    else
      value.to_d
    end
  elsif value.__textual?
    parsed = __sql("BigDecimal?", "plruby.dec_parse($0, true)", value.to_s)
    if exception && parsed.nil?
      raise ArgumentError, "invalid value for BigDecimal(): #{value.to_s.inspect}"
    end
    parsed
  elsif exception
    raise TypeError, "can't convert #{value.inspect} into BigDecimal"
  end
end

def coerce(other)
  if is_a?(Integer) && other.is_a?(Integer) then [other, self]
  elsif is_a?(Integer) || is_a?(Float) then [Float(other), to_f]
  elsif __kind?(self, "BigDecimal") && __kind?(other, "Integer BigDecimal") then [other.to_d, self]
  elsif __kind?(self, "Rational") && __kind?(other, "Integer Rational") then [other.to_r, self]
  else __refuse("coerce does not take this class", "Convert with to_i, to_f or to_d.")
  end
end
