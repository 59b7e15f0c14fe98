def deep_dup
  if is_a?(Array) then map { |item| item.deep_dup }
  elsif is_a?(Hash) then copy = dup; each { |key, value| copy[key] = value.deep_dup }; copy
  else dup
  end
end

# Keys with one `hash` are numbered by `eql?`. The block gives a copy, which no change reaches.
def interned(seen, key)
  code = key.hash.to_s
  seen[code] = [] unless seen.key?(code)
  alike = seen.fetch(code)
  n = alike.index { |other| key.eql?(other) }
  alike << yield(key) if n.nil?
  "##{code}.#{n || alike.size - 1}"
end

def same_float(a, b)
  raise NotImplementedError, "cannot tell whether two NaNs are one object" if a.nan? && b.nan?
  a == b
end
