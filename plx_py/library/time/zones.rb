def at(seconds, part, unit)
  per_second = case unit
    when :millisecond then 1000
    when :usec, :microsecond then 1000000
    when :nsec, :nanosecond then 1000000000
    else raise ArgumentError, "unexpected unit: #{unit}"
    end
  Time.at(seconds + part.to_d / per_second)
end

def parse_fields(text)
  fields = __sql("Array[BigDecimal?]?", "plruby.time_parse_fields($0)", text)
end

def time_of_fields(fields)
  time = __sql("Time", "plruby.time_from_fields($0, NULL, false)", fields)
  time.__in_zone(__sql("Symbol?", "plruby.time_zone_of_fields($0)", fields))
end

def iso8601_fields(text)
  fields = __sql("Array[BigDecimal?]?", "plruby.time_iso8601_fields($0, true)", text)
end

def strptime_fields(text, pattern)
  fields = __sql("Array[BigDecimal?]?", "plruby.time_strptime_fields($0, $1)", text, pattern)
end
