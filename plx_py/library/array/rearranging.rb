def transpose
  return [] if empty?
  width = __at(0).to_a.size
  each do |row|
    raise TypeError, "no implicit conversion of nil into Array" if row.nil?
    raise IndexError, "element size differs (#{row.size} should be #{width})" if row.size != width
  end
  width.times.map { |i| map { |row| __kind?(row, "Json") ? row[i] : row.__at(i) } }
end

def times(count)
  raise ArgumentError, "argument must be non-negative" if count < 0
  out = []
  count.times { out.concat(self) } unless empty?
  out
end

# Counts through positions in order, as an odometer does.
def choices(count, ordered, repeats)
  items, chosen, at = dup, [], 1
  while count >= 0
    if chosen.size == count ||
        at > (ordered || repeats ? items.size : items.size - (count - chosen.size - 1)) ||
        (ordered && !repeats && count > items.size)
      # The map notes that an element may be there twice.
      if chosen.size == count
        yield(repeats ? items.__pick(chosen).map { |x| x } : items.__pick(chosen))
      end
      break if chosen.empty?
      at = chosen.pop + 1
    elsif !ordered || repeats || !chosen.include?(at)
      chosen << at
      at = ordered ? 1 : repeats ? at : at + 1
    else
      at += 1
    end
  end
  self
end
