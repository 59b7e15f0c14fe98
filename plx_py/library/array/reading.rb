def slice(start, count)
  first = start < 0 ? start + size : start
  __slice(first, count) unless first < 0 || first > size || count < 0
end

# Sets `first` and `count` to the part of `self` that `range` names; `first` may be outside it.
def span(range)
  first = (range.begin || 0).to_i
  last = (range.end || -1).to_i
  first += size if first < 0
  last += size if last < 0
  last -= 1 if range.exclude_end? && !range.end.nil?
  count = [[last, 268_435_456].min - first + 1, 0].max
end

def slice_span(first, count)
  __slice(first, count) unless first < 0 || first > size
end

def fetch(index)
  if index >= size || index < -size
    raise IndexError, "index #{index} outside of array bounds: #{-size}...#{size}"
  end
  __at(index < 0 ? index + size : index)
end

def check_span(range, first)
  raise RangeError, "#{range.inspect} out of range" if first < 0
end

def values_at_span(first, count)
  (first...first + count).map { |i| self[i] }
end

def find
  if __holds?("Array Tuple Hash Shape Set Row Composite Json")
    __position(index { |x| yield x }&.succ)
  else
    each { |x| return x if yield x }
    nil
  end
end

def bisect(size, closed)
  low, high, found = 0, closed ? size - 1 : size, nil
  while low < high || (closed && found.nil? && low == size - 1 && low == high)
    middle = low + (high - low) / 2
    answer = yield middle
    if __kind?(answer, "Integer Float BigDecimal")
      return middle if answer == 0
      if answer && answer < 0 && low < high then high = middle else low = middle + 1 end
    elsif !__kind?(answer, "Boolean Nil")
      __refuse("the block of bsearch must give true, false or a number", "Compare in it.")
    elsif answer
      found = high = middle
    else
      low = middle + 1
    end
  end
  found
end

def equal(other)
  return false unless other.is_a?(Array) && size == other.size
  other.each_with_index { |x, i| return false unless self[i] == x }
  true
end

def compare(other)
  return nil unless other.is_a?(Array)
  each_with_index do |x, i|
    return 1 if i >= other.size
    order = x <=> other[i]
    return order unless order == 0
  end
  size <=> other.size
end

def joined(item, separator)
  if __kind?(item, "Array Tuple") then item&.join(separator).to_s
  elsif __kind?(item, "Json Untyped") then item.is_a?(Array) ? item.join(separator) : item.to_s
  else item.to_s
  end
end

def to_sentence(words_connector, two_words_connector, last_word_connector)
  __refuse("to_sentence cannot take nested Arrays", "Flatten them.") if __holds?("Array Tuple")
  return map { |x| x.to_s }.join(two_words_connector) if size <= 2
  "#{first(size - 1).join(words_connector)}#{last_word_connector}#{last}"
end

def dig(keys)
  raise ArgumentError, "wrong number of arguments (given 0, expected 1+)" if keys.empty?
  found = self[keys.__at(0)]
  keys.drop(1).each do |key|
    return nil if found.nil?
    raise TypeError, "#{found.class} does not have #dig method" unless found.respond_to?(:dig)
    found = found.dig(key)
  end
  found
end

def rindex
  i = size
  while (i = (i < size ? i : size) - 1) >= 0
    return i if yield __at(i)
  end
end
