def truncate(width, omission, separator)
  room = width - omission.size
  size > width ? "#{self[0, rindex(separator, room) || room]}#{omission}" : dup
end

def camelize(first)
  unless first == :upper || first == :lower
    raise ArgumentError, "Invalid option, use either :upper or :lower."
  end
  __sql("String", "plruby.str_camelize($0, $1)", self, first == :upper)
end

def truncate_bytes(limit, omission)
  return dup if bytesize <= limit
  ending = omission.to_s
  raise ArgumentError, "the omission is longer than #{limit} bytes" if ending.bytesize > limit
  room = limit - ending.bytesize
  grapheme_clusters.take_while { (room -= _1.bytesize) >= 0 }.join + ending
end
