def overlap(other)
  return false if __empty? || other.__empty?
  reaches = ->(range, at) { range.end.nil? || at.nil? || (range.exclude_end? ? at < range.end : at <= range.end) }
  reaches.call(self, other.begin) && reaches.call(other, self.begin)
end

def characters_in(count)
  byte = getbyte(count)
  raise IndexError, "offset #{count} does not land on character boundary" if byte && byte & 192 == 128
  byteslice(0, count).size
end

def byteindex(part, offset, find)
  from = offset < 0 ? offset + bytesize : offset
  return if from < 0 || (find == "index" && from > bytesize)
  start = __characters_in([from, bytesize].min)
  at = find == "index" ? index(part, start) : rindex(part, start)
  self[0, at].bytesize if at
end

def bytesplice(start, length, text)
  raise IndexError, "negative length #{length}" if length < 0
  raise IndexError, "index #{start} out of string" if start.abs > bytesize
  from = start < 0 ? start + bytesize : start
  first = __characters_in(from)
  self[first, __characters_in([from + length, bytesize].min) - first] = text
  self
end

def named_captures(symbolize_names)
  symbolize_names ? named_captures.symbolize_keys : named_captures
end

def time_of(text)
  return Time.new(text.to_i).__in_zone(nil) if text.match?(/\A\d{4,}\z/)
  whole = /\A\d{4,}-\d\d-\d\d(?: +|T)\d\d:\d\d:\d\d(?:\.\d+)?(?: *(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?\z/
  raise ArgumentError, "can't parse: #{text.inspect}" unless text.match?(whole)
  Time.parse(text)
end

def uuid_v7
  now = Time.now
  stamp = (now.to_i * 1000 + now.usec / 1000).to_s(16).rjust(12, "0")
  "#{stamp[0, 8]}-#{stamp[8, 4]}-7#{SecureRandom.uuid[15, 21]}"
end
