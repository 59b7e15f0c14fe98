def splice(start, count, items)
  head = __slice(0, start)
  head << nil while head.size < start
  replace(head + (items.is_a?(Array) ? items.to_a : [items]) + __slice(start + count, size))
end

def store(start, count, items)
  raise IndexError, "negative length (#{count})" if count < 0
  raise IndexError, "index #{start} too small for array; minimum: -#{size}" if start < -size
  __splice(start < 0 ? start + size : start, count, items)
  items
end

def splice_span(first, count, items)
  __splice(first, count, items)
  items
end

def insert(index, items)
  return self if items.empty?
  if index < -size - 1
    raise IndexError, "index #{index} too small for array; minimum: -#{size + 1}"
  end
  __splice(index < 0 ? index + size + 1 : index, 0, items)
end

def cut_count(start, count)
  out = self[start, count]
  first = start < 0 ? start + size : start
end

# Takes `out`, which starts at `first`, out of the Array.
def cut(out, first)
  replace(__slice(0, first) + __slice(first + out.size, size)) if out
  out
end

def cut_span(range)
  out = self[range]
end

def delete(item)
  found = select { |x| x == item }
  replace(reject { |x| x == item }) unless found.empty?
  block_given? && found.empty? ? yield(item) : found.last
end

def fill(start, count)
  raise ArgumentError, "argument too big" if count && count > 134_217_727
  first = start || 0
  first = [first + size, 0].max if first < 0
  self << nil while count && count >= 0 && size < first
  (first...(count ? first + count : size)).each { |i| self[i] = yield i }
  self
end

def fill_span(first, count)
  fill(first, count) { |i| yield i }
end
