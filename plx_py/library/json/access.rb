def dig(keys)
  raise ArgumentError, "wrong number of arguments (given 0, expected 1+)" if keys.empty?
  __container("dig")
  keys.reduce(self) { |node, key| node.__dig(key) }
end

def find
  at = find_index { |item| yield item }
  __item(at && (is_a?(Hash) ? __as_json(keys[at]) : __as_json(at)))
end

def each_live
  names = __sql("Json", "plruby.json_container($0, 'each')", self).is_a?(Hash) ? keys : nil
  i = -1
  while (i += 1) < (names ? names.size : size)
    yield __item(names ? __as_json(names[i]) : __as_json(i)) if !names || key?(names[i])
  end
  self
end

def each_index
  i = -1
  __sql("Json", "plruby.json_receiver($0, 'array', 'each_index')", self)
  yield i while (i += 1) < size
  self
end
