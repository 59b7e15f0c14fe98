def getbyte(at)
  __sql("Size", "get_byte($0, $1::int)", self, at % size) if at < size && at >= -size
end

def slice(at, count)
  at += size if at < 0
  return if at < 0 || at > size || count < 0
  __sql("Bytes", "substr($0, $1::int + 1, $2::int)", self, at, [count, size].min)
end

def span(range)
  from = range.begin || 0
  from += size if from < 0
  to = range.end || size
  to += size if to < 0
  self[from, [to - from + (range.exclude_end? ? 0 : 1), 0].max] if from >= 0
end

def force_encoding(encoding)
  __sql("String", "plruby.str_from_utf8($0)", self).force_encoding(encoding)
end

# Ruby mixes text with bytes only if one of the two is ASCII.
def binary
  raise NotImplementedError, "text that is not ASCII needs .b to meet bytes" unless ascii_only?
  b
end
