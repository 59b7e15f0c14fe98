def clamp(low, high)
  raise ArgumentError, "min argument must be smaller than max argument" if low > high
  __comparable < low ? low : self > high ? high : self
end

def to_h
  return self if is_a?(Hash)
  pairs = to_h { |pair| pair }
  __as_json(pairs.transform_keys { |key| __sql("String", "plruby.json_key($0)", key) })
end

def to_h_with_block
  h = {}
  each do |item|
    pair = yield(__arity > 1 || !is_a?(Hash) ? item : item[0])
    raise TypeError, "wrong element type (expected array)" unless pair.is_a?(Array)
    raise ArgumentError, "element has wrong array length" unless pair.size == 2
    h[pair[0]] = pair[1]
  end unless nil?
  h
end

def deep_transform_keys
  names = {}
  __sql("Array[String]", "plruby.json_deep_keys($0)", to_hash).each do |key|
    names[key] = yield(key).to_s
  end
  __sql("Json", "plruby.json_deep_rename($0, $1)", self, __as_json(names))
end

def deep_transform_values
  pieces = __sql("Array[String]", "plruby.json_tokens($0)", to_hash).map.with_index do |piece, i|
    i.even? || piece.end_with?(":") ? piece : __as_json(yield(JSON.parse(piece))).to_json
  end
  JSON.parse(pieces.join)
end

def deep_merge(other)
  theirs = __as_json(other)
  merged = deep_merge(theirs)
  __sql("Array[Json]", "plruby.json_clashes($0, $1, '[]')", self, theirs).each do |found|
    path = found.map { |key| key.to_s }
    merged = merged.__with_path(path, __as_json(yield(path.__at(path.size - 1), __at_path(path), theirs.__at_path(path))))
  end
  merged
end
