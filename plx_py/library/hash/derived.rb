def merge!(others)
  others.each { |other| other.each { |k, v| self[k] = key?(k) ? yield(k, fetch(k), v) : v } }
  self
end

def assert_valid_keys(names)
  valid = names.flatten
  each_key do |k|
    next if valid.include?(k)
    raise ArgumentError,
      "Unknown key: #{k.inspect}. Valid keys are: #{valid.map(&:inspect).join(", ")}"
  end
end

def symbolized(key)
  __refuse("cannot symbolize keys of any class", "Use transform_keys.") if __kind?(key, "Json")
  key
end

def reverse_merge(other)
  if __kind?(other, "Json") && !all? { |key, _| key.is_a?(String) || key.is_a?(Symbol) }
    raise TypeError, "a key that is merged into JSON must be a String or a Symbol"
  end
  other.merge(self)
end

def deep(item)
  if __kind?(item, "Json")
    __refuse("deep_transform_values cannot go into JSON", "Call transform_values on each level.")
  elsif item.is_a?(Hash) then item.deep_transform_values { |v| yield v }
  elsif item.is_a?(Array) then item.map { |x| __deep(x) { |v| yield v } }
  else yield item
  end
end

def deep_keys(item)
  if __kind?(item, "Json")
    __refuse("cannot rename the keys of JSON in a Hash", "Call it on the JSON itself.")
  elsif item.is_a?(Hash) then item.deep_transform_keys { |k| yield k }
  elsif item.is_a?(Array) then item.map { |x| __deep_keys(x) { |k| yield k } }
  else item
  end
end

def fetch(key)
  fetch(key) { raise KeyError, __missing("key not found: #{key.inspect}", key) }
end

def alternating(items)
  return items.first.to_a.to_h if __kind?(items.first, "Array Tuple Hash Shape") && items.size == 1
  raise ArgumentError, "odd number of arguments for Hash" if items.size.odd?
  (0...items.size / 2).to_h { |i| [items.__at(2 * i), items.__at(2 * i + 1)] }
end

def deep_merge(other)
  merge(other) do |key, ours, theirs|
    next yield(key, ours, theirs) unless ours.is_a?(Hash) && theirs.is_a?(Hash)
    ours.deep_merge(theirs) { |k, a, b| yield k, a, b }
  end
end
