# As Ruby steps Floats: the count is fixed first, with an allowance for rounding, and each value is
# computed from the start, so that errors do not add up.
def float_steps(first, last, by, exclusive)
  first, last, by = first.to_f, last.to_f, by.to_f
  count = __sql("Float", "plruby.flo_steps($0, $1, $2, $3)", first, last, by, exclusive)
  i = 0
  while i < count
    value = by.infinite? ? first : i * by + first
    value = last if !exclusive && (by >= 0 ? last < value : value < last)
    yield value
    i += 1
  end
end

def other_steps(first, last, by, exclusive)
  value = first
  while last.nil? || (by > 0 ? value < last : value > last) || (!exclusive && value == last)
    yield value
    value += by
  end
end

def successors(first, last, exclusive)
  value = first
  while last.nil? || value < last || (!exclusive && value == last)
    yield value
    value = value.succ
  end
end

def ordered_successors(first, last, exclusive)
  value = first
  while (order = last.nil? ? -1 : value <=> last) && order < (exclusive ? 0 : 1)
    yield value
    break if order == 0
    value = value.succ
  end
end

def every_nth(by)
  raise TypeError, "can't iterate from #{self.begin.class}" unless by.is_a?(Integer)
  raise ArgumentError, "step must be positive" unless by > 0
  i = 0
  each { |item| yield item if i % by == 0; i += 1 }
end
