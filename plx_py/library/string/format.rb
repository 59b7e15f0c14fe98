def character(value)
  value.is_a?(String) ?
    __sql("String", "left($0, 1)", value.to_s) :
    __sql("String", "chr($0::int)", Integer(value))
end

def directives(pattern, items)
  __sql("String", "plruby.fmt_text($0, $1, $2)",
    pattern, items.map { |item| item.to_s }, items.map { |item| yield item }.join)
end

def named(pattern, values)
  return format(pattern, values.to_s) unless pattern.match?(/%[-+ #\d.]*[{<]/)
  pattern.gsub(/%(?:%|([-+ #\d.]*)(?:\{(\w+)\}|<(\w+)>([-+ #\d.]*.))|.?)/m) do |whole|
    before, plain, name, after = $1, $2, $3, $4
    next "%" if whole == "%%"
    raise ArgumentError, "unnumbered(1) mixed with named" unless plain || name
    value = values.fetch((plain || name).to_sym) do |key|
      next values[key] unless values[key].nil?
      raise KeyError, plain ? "key{#{plain}} not found" : "key<#{name}> not found"
    end
    "%#{before}#{after || "s"}" % [value]
  end
end

# With up to 15 digits and none to round, the way through a Float changes nothing.
def decimal(value, places)
  if __sql("Boolean?", "min_scale($0) <= $1 AND abs($0) < 1000000000", value, places)
    __sql("String", "round($0, $1::int)::text", value, places)
  else
    number = Float(value)
    __sql("String", "plruby.fmt_fixed($0, $1)", number, places)
  end
end
