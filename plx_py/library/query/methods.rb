def best_by(least)
  return nil if empty?
  best = __at(1)
  key = yield best
  2.upto(size) do |n|
    row = __at(n)
    other = yield row
    best, key = row, other if least ? other < key : other > key
  end
  best
end
