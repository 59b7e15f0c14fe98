def character(value)
  value.is_a?(String) ?
    __sql("String", "left($0, 1)", value.to_s) :
    __sql("String", "chr($0::int)", Integer(value))
end

def directives(pattern, items)
  __sql("String", "plruby.fmt_text($0, $1, $2)",
    pattern, items.map { |item| item.to_s }, items.map { |item| yield item }.join)
end
