def parse
  found = match(%r{\A\s*([-+])?(\d+(?:_\d+)*)?(?:\.(\d+(?:_\d+)*))?(?:[eE]([-+]?\d+))?(?:/(\d+(?:_\d+)*))?})
  return Rational(0) unless found && (found[2] || found[3])
  fraction = found[3].to_s.delete("_")
  places = fraction.size - found[4].to_i
  top, bottom = "#{found[1]}#{found[2]}#{fraction}".to_i, found[5] ? found[5].to_i : 1
  places < 0 ? Rational(top * 10**-places, bottom) : Rational(top, bottom * 10**places)
end

def strictly(text)
  unless text.match?(%r{\A\s*[-+]?(?:\d+(?:_\d+)*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?(?:/\d+)?\s*\z})
    raise ArgumentError, "invalid value for convert(): #{text.inspect}"
  end
  text.to_r
end

def of_float
  raise FloatDomainError, to_s unless finite?
  top, bottom = self, 1
  top, bottom = top * 2, bottom * 2 until top == top.floor
  Rational(top.to_i, bottom)
end

def of_decimal
  top, bottom = self, 1
  top, bottom = top * 10, bottom * 10 until top == top.floor
  Rational(top.to_i, bottom)
end
