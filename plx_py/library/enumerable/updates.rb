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

def sift(keep)
  kept, i = [], 0
  begin
    while i < size
      x = __at(i)
      kept << x if !!yield(x) == keep
      i += 1
    end
  ensure
    replace(__subset(kept + drop(i), self))
  end
  self
end
