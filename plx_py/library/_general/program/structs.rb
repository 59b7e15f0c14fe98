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
