def item(items, taken, cycles, keeps_result)
  if cycles ? items.empty? : taken >= items.size
    __keep_result(cycles ? nil : items) if keeps_result
    raise StopIteration, "iteration reached an end"
  end
  items.__at(cycles ? taken % items.size : taken)
end

def replay(source, taken, keeps_result)
  left = taken
  if keeps_result && !__kind?(source, "Lazy")
    __keep_result(source.each { |x| return x if left == 0; left -= 1; nil })
  else
    source.each { |x| return x if left == 0; left -= 1; nil }
  end
  raise StopIteration, "iteration reached an end"
end

def until_stopped
  begin
    loop { yield }
  rescue StopIteration
    nil
  end
end
