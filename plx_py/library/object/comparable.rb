def refuse_nan
  raise ArgumentError, "comparison of NaN with a number failed" if self.nan?
end

def between(low, high)
  self >= low && self <= high
end

def clamp(low, high)
  if !low.nil? && !high.nil? && low > high
    raise ArgumentError, "min argument must be smaller than max argument"
  end
  if !low.nil? && self < low then low elsif !high.nil? && self > high then high else self end
end

def refuse_exclusive(high, excluded)
  raise ArgumentError, "cannot clamp with an exclusive range" if excluded && high
end
