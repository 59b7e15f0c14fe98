# Ruby moves the entries one by one, which shows where a new key is also an old one.
def rekey(fresh)
  moved = Set.new
  to_a.each_with_index do |(key, value), i|
    delete(key) unless moved.include?(key)
    self[fresh.__at(i)] = value
    moved << fresh.__at(i)
  end
  self
end
