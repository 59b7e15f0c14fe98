def flat_map(source, given)
  source.each do |x|
    found = given.call(x)
    if found.is_a?(Array) || __kind?(found, "Lazy") then found.each { |y| yield y } else yield found end
  end
end

def runs(source, given, form)
  run = []
  source.each do |x|
    if (form == "slice_when" && !run.empty? && given.call(run.__at(run.size - 1), x)) ||
        (form == "chunk_while" && !run.empty? && !given.call(run.__at(run.size - 1), x)) ||
        (form == "slice_before" && given.call(x) && !run.empty?)
      yield run
      run = []
    end
    run << x
    if form == "slice_after" && given.call(x)
      yield run
      run = []
    end
  end
  yield run unless run.empty?
end

def chunk(source, given)
  keys, run = [], []
  source.each do |x|
    key = given.call(x)
    if __kind?(key, "Symbol") && key&.start_with?("_")
      raise NotImplementedError, "a lazy chunk takes no key that starts with an underscore"
    end
    unless run.empty? || keys.__at(0) == key
      yield [keys.__at(0), run]
      run = []
    end
    next if key.nil?
    keys = [key] if run.empty?
    run << x
  end
  yield [keys.__at(0), run] unless run.empty?
end

def zip(source, given)
  i = 0
  source.each do |x|
    yield [x, given.is_a?(Array) ? given[i] : given.lazy.drop(i).first]
    i += 1
  end
end
