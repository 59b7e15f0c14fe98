def check_keywords(options, names, all_needed)
  missing = all_needed ? names.reject { |name| options.key?(name) } : []
  unless missing.empty?
    raise ArgumentError, "missing keyword#{"s" if missing.size > 1}: #{missing.map(&:inspect).join(", ")}"
  end
  unknown = options.keys.reject { |key| names.include?(key) }
  return if unknown.empty?
  raise ArgumentError, "unknown keywords: #{unknown.join(", ")}" unless all_needed
  raise ArgumentError, "unknown keyword#{"s" if unknown.size > 1}: #{unknown.map(&:inspect).join(", ")}"
end

def no_member(key, size)
  raise NameError, "no member '#{key}' in struct" unless __kind?(key, "Integer")
  raise IndexError, "offset #{key} too #{key < 0 ? "small" : "large"} for struct(size:#{size})"
end

def deconstruct_keys(names)
  return __pairs if names.nil? || __for_pattern?
  raise TypeError, "wrong argument type (expected Array or nil)" unless names.is_a?(Array)
  known = names.size > members.size ? [] : names.take_while do |key|
    next members.include?(key.to_sym) if key.is_a?(Symbol) || key.is_a?(String)
    raise TypeError, "no implicit conversion into Integer" unless key.is_a?(Integer)
    key >= -members.size && key < members.size
  end
  known.to_h { |key| [key, __pairs.values[key.is_a?(Integer) ? key : members.index(key.to_sym)]] }
end
