def group_by
  keys = map { |x| yield x }
  items = dup
  firsts, groups = [], []
  keys.__groups.each do |positions|
    firsts << positions.__at(0)
    groups << items.__pick(positions)
  end
  __hash(keys.__pick(firsts), __subset(groups, self))
end

# Whether Ruby takes 1 for BigDecimal("1") here depends on the Arrays' sizes.
def others(other)
  if (__holds?("BigDecimal") && other.__holds?("Integer Float")) ||
      (__holds?("Integer Float") && other.__holds?("BigDecimal"))
    __refuse("cannot match BigDecimals with other numbers", "Convert one side with to_d or to_i.")
  end
  other.to_set
end

# Ruby gives Enumerators here. These find all the runs at once, and give an Enumerator of them.
def runs(form, pattern)
  runs, run = [], []
  each do |x|
    if (form == "slice_when" && !run.empty? && yield(run.__at(run.size - 1), x)) ||
        (form == "chunk_while" && !run.empty? && !yield(run.__at(run.size - 1), x)) ||
        (form == "slice_before" && yield(x) && !run.empty?) ||
        (form == "pattern" && pattern === x && !run.empty?)
      runs << run
      run = []
    end
    run << x
  end
  runs << run unless run.empty?
  __subset(runs, self).each.__without_size
end

def chunk
  keys, runs, run = [], [], []
  each do |x|
    key = yield x
    alone = dropped = false
    if __kind?(key, "Symbol") && key&.start_with?("_")
      alone, dropped = key == :_alone, key == :_separator
      raise "symbols beginning with an underscore are reserved" unless alone || dropped
    end
    unless run.empty? || (keys.last == key && !alone)
      runs << run
      run = []
    end
    next if key.nil? || dropped
    keys << key if run.empty?
    run << x
  end
  runs << run unless run.empty?
  keys.each_with_index.map { |key, i| [key, runs.__at(i)] }.each.__without_size
end

def in_groups_of(count, filler)
  raise ArgumentError, "Group size must be a positive integer, was #{count}" if count <= 0
  return each_slice(count).to_a if filler == false
  (self + Array.new(-size % count, filler)).each_slice(count).to_a
end

def in_groups(count, filler)
  least, longer = size.divmod(count)
  count.times.map do |i|
    group = __slice(i * least + [i, longer].min, i < longer ? least + 1 : least)
    group << filler if filler != false && longer > 0 && i >= longer
    group
  end
end

def split
  runs, run = [], []
  each { |x| if yield x then runs << run; run = [] else run << x end }
  runs << run
end
