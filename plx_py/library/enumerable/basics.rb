def flat_map
  out = []
  each do |x|
    y = yield x
    if !y.is_a?(Array) then out << y
    elsif __kind?(y, "Json") then out.concat(y.to_a)
    else out.concat(y)
    end
  end
  out
end

def first(count)
  raise ArgumentError, "attempt to take negative size" if count < 0
  out = []
  each { |x| out << x; break if out.size >= count } if count > 0
  __subset(out, self)
end

def partition
  yes, no = [], []
  each { |x| if yield x then yes << x else no << x end }
  [__subset(yes, self), __subset(no, self)]
end

def sole
  raise "no item found" if empty?
  raise "multiple items found" if size > 1
  __at(0)
end

# Floats are added last and all at once, since Ruby makes up for what each addition rounds away.
def sum(start)
  # With ActiveSupport it would start at the first element, and without it raise.
  raise NotImplementedError, "sum cannot start at nil" if __kind?(start, "Nil")
  total = start
  floats = []
  each do |x|
    term = block_given? ? yield(x) : x
    if !__kind?(start, "Integer Float") then total += term
    elsif __kind?(term, "Float Json") then floats << term
    elsif __kind?(term, "Untyped") && term.__class == "Float" then floats << term.__as("Float")
    else total += term
    end
  end
  __add_floats(total, floats)
end

def inject
  acc, started = nil, false
  each { |x| if started then acc = yield acc, x else acc = x end; started = true }
  acc
end

def each_slice(count)
  raise ArgumentError, "invalid slice size" if count <= 0
  group = []
  each { |x| group << x; if group.size == count then yield group; group = [] end }
  yield group unless group.empty?
  self
end

def each_slice_of_array(count)
  raise ArgumentError, "invalid slice size" if count <= 0
  i = 0
  while i < size
    group = __slice(i, count)
    taken = group.size
    i += taken
    yield __subset(group, self)
    break if taken < count
  end
  self
end

def each_cons(count)
  raise ArgumentError, "invalid size" if count <= 0
  window = []
  each do |x|
    window.shift if window.size == count
    window << x
    yield window.dup if window.size == count
  end
  self
end

def cycle(count)
  items, done = to_a, 0
  until items.empty? || (count && done >= count)
    items.each { |x| yield x }
    done += 1
  end
end

def put_pair(out, pair)
  raise TypeError, "wrong element type (expected array)" unless pair.is_a?(Array)
  raise ArgumentError, "element has wrong array length (expected 2)" if pair.size != 2
  out[pair.fetch(0)] = pair.fetch(1)
end
