def intersection(other)
  return select { |x| other.include?(x) }.__as_set if other.is_a?(Set) && other.size > size
  other.to_a.select { |x| include?(x) }.to_set
end

def compare(other)
  return nil unless other.is_a?(Set)
  size <=> other.size if size < other.size ? subset?(other) : superset?(other)
end

def divide
  __refuse("divide takes a block with one parameter", "Use chunk_while.") if __arity == 2
  classify { |x| yield x }.values.to_set
end
