def cover_range(low, high, exclusive, other)
  return false if other.__empty?
  return false if low && (other.begin.nil? || other.begin < low)
  return !(exclusive && other.end.nil? && !other.exclude_end?) if high.nil?
  return false if other.end.nil?
  return other.end <= high if other.exclude_end? == exclusive
  return other.end < high if exclusive
  other.end <= high || (__kind?(other.end, "Integer Date") && other.end - 1 <= high)
end

def inspect(low, high, exclusive)
  both = low.nil? && high.nil?
  "#{low.inspect if both || low}#{exclusive ? "..." : ".."}#{high.inspect if both || high}"
end

def to_a(high)
  raise RangeError, "cannot convert endless range to an array" if high.nil?
  out = []
  each { |x| out << x }
  out
end

def size(low, high, exclusive)
  if __kind?(low, "Integer") && __kind?(high, "Integer")
    raise FloatDomainError, "Infinity" if low.nil? || high.nil?
    [exclusive ? high - low : high - low + 1, 0].max
  elsif __kind?(low, "Integer Float BigDecimal Nil")
    __refuse("size needs a Range with two Integer ends", "Subtract its begin from its end.")
  end
end

def count(low, high, exclusive)
  if __kind?(low, "Integer") && __kind?(high, "Integer")
    raise FloatDomainError, "Infinity" if low.nil? || high.nil?
    [exclusive ? high - low : high - low + 1, 0].max
  else
    raise FloatDomainError, "Infinity" if low.nil? || high.nil?
    count { true }
  end
end

def sum(low, high, exclusive)
  return sum(0) unless __kind?(low, "Integer") && __kind?(high, "Integer")
  n = size
  n.even? ? n / 2 * (low + low + n - 1) : n * (low + (n - 1) / 2)
end

def min(low, high, exclusive)
  raise RangeError, "cannot get the minimum of beginless range" if low.nil?
  low unless !low.nil? && !high.nil? && (exclusive ? low >= high : low > high)
end

def max(low, high, exclusive)
  raise RangeError, "cannot get the maximum of endless range" if high.nil?
  unless exclusive
    return (high unless !low.nil? && !high.nil? && (exclusive ? low >= high : low > high))
  end
  return to_a.max unless __kind?(high, "Integer Float BigDecimal")
  return nil if low && low > high
  unless __kind?(low, "Integer") && __kind?(high, "Integer") && low
    raise TypeError, "cannot exclude non Integer end value"
  end
  high - 1 unless !low.nil? && !high.nil? && (exclusive ? low >= high : low > high)
end

def bsearch
  __check_bsearch
  unless __kind?(self.begin, "Integer Nil") && __kind?(self.end, "Integer Nil")
    __refuse("bsearch needs a Range of Integers", "Halve the interval in a loop.")
  end
  # An open end is found first, by steps that double.
  up, reach = self.end.nil?, 1
  while up || self.begin.nil?
    at = up ? self.begin + reach : self.end - reach
    answer = yield at
    return at if answer == 0
    break if (answer.is_a?(Numeric) ? answer < 0 : !!answer) == up
    reach *= 2
  end
  first = self.begin || self.end - reach
  count = (up ? first + reach : exclude_end? ? self.end - 1 : self.end) - first + 1
  __bisect(count, true) { |i| yield first + i }&.+(first) if count > 0
end
