def compared(other)
  order = self <=> other
  raise ArgumentError, "comparison of #{self.class} with #{__shown(other)} failed" if order.nil?
  order
end

# A value as Ruby's own messages name it.
def shown(value)
  __kind?(value, "Nil Boolean Integer Float Symbol") || value.nil? ? value.inspect : value.class.name
end

def ends(range)
  raise ArgumentError, "cannot clamp with an exclusive range" if range.exclude_end? && range.end
  low, high = range.begin, range.end
end

def clamp(low, high)
  if low && high && (low <=> high) > 0
    raise ArgumentError, "min argument must be smaller than max argument"
  end
  return low if low && __compared(low) < 0
  high && __compared(high) > 0 ? high : self
end
