# A merge sort of positions, from the bottom up.
def order_by
  count = size
  order = []
  1.upto(count) { |n| order << n }
  width = 1
  while width < count
    merged = []
    right = 0
    while right < count
      left = right
      right = middle = [left + width, count].min
      stop = [middle + width, count].min
      while left < middle || right < stop
        if right == stop || (left < middle &&
            __sign(yield(__at(order.__at(left) - 1), __at(order.__at(right) - 1))) <= 0)
          merged << order.__at(left)
          left += 1
        else
          merged << order.__at(right)
          right += 1
        end
      end
    end
    order = merged
    width *= 2
  end
  order
end

def ranks_by
  ranks, rank, before = Array.new(size, 0), 0, nil
  __order_by { |a, b| yield a, b }.each do |n|
    rank += 1 if before && yield(__at(before - 1), __at(n - 1)) != 0
    ranks.__set(n - 1, rank)
    before = n
  end
  ranks
end

# Of ranks. Ruby sorts the ones that it keeps, and reverses them for the greatest.
def top(sign, count)
  lowest = sign > 0 ? map { |rank| -rank } : self
  kept = __sql("Array[Size]", "plruby.ary_lowest($0::int[], $1)", lowest, count)
  kept = kept.__pick(__pick(kept).__order)
  sign > 0 ? kept.reverse : kept
end

def best_by(sign)
  best = 1
  1.upto(size - 1) { |i| best = i + 1 if __sign(yield(__at(i), __at(best - 1))) * sign > 0 }
  best
end

# The loop over Integers has a shape that the optimiser makes an aggregate of.
def extreme(sign)
  return __position(__best(sign)) unless __holds?("Integer")
  best = __sql("Integer?", "NULL::int8")
  missing = false
  each do |x|
    if x.nil? then missing = true
    elsif sign > 0 then best = __sql("Integer", "GREATEST($0, $1::int8)", best, x)
    else best = __sql("Integer", "LEAST($0, $1::int8)", best, x)
    end
  end
  raise ArgumentError, "comparison with nil failed" if missing && best
  best
end
