def digits
  text = self.is_a?(BigDecimal) ? self.to_digits : self.to_s
end

def delimit(text, delimiter, separator)
  __sql("String", "plruby.fmt_delimit($0, $1, $2)", text, delimiter, separator)
end

def rounded(precision, significant, strip_insignificant_zeros)
  exact = self.is_a?(Float) ? __sql("BigDecimal", "plruby.flo_to_dec($0)", self) : self.to_d
  raise FloatDomainError, exact.to_s unless exact.finite?
  places = precision
  if significant && precision > 0
    exact = exact.__significant(precision)
    places = precision - (exact.zero? ? 1 : exact.exponent)
  end
  exact = exact.round(places, :half_up)
  exact = __sql("BigDecimal", "trim_scale($0)", exact) if strip_insignificant_zeros
  text = exact.to_s
end

def currency(separator, delimiter, precision, significant, strip_insignificant_zeros,
             unit, format, negative_format)
  negative = self < 0 && (precision != 0 && !__modern? || self.to_d * 10.to_d**precision <= -0.5)
  layout = negative ? negative_format || "-" + format : format
  digits = self.abs.__rounded(
    separator: separator, delimiter: delimiter, precision: precision,
    significant: significant, strip_insignificant_zeros: strip_insignificant_zeros
  )
  __sql("String", "replace(replace($0, '%n', $1), '%u', $2)", layout, digits, unit)
end

def percentage(separator, delimiter, precision, significant, strip_insignificant_zeros, format)
  __sql("String", "replace($0, '%n', $1)", format, self.__rounded(
    separator: separator, delimiter: delimiter, precision: precision,
    significant: significant, strip_insignificant_zeros: strip_insignificant_zeros
  ))
end

def human_size(separator, delimiter, precision, significant, strip_insignificant_zeros)
  if self < 1024
    self.to_i == 1 ? "1 Byte" : "#{self.to_i} Bytes"
  else
    power = (Math.log(self.to_f) / Math.log(1024)).to_i.clamp(1, 6)
    unit = __sql("String", "substr('KMGTPE', $0::int, 1)", power)
    "#{(self.to_f / 1024**power).__rounded(
      separator: separator, delimiter: delimiter, precision: precision,
      significant: significant, strip_insignificant_zeros: strip_insignificant_zeros
    )} #{unit}B"
  end
end
