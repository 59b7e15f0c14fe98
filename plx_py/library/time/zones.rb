def at(seconds, part, unit)
  per_second = case unit
    when :millisecond then 1000
    when :usec, :microsecond then 1000000
    when :nsec, :nanosecond then 1000000000
    else raise ArgumentError, "unexpected unit: #{unit}"
    end
  return Time.at(seconds + part.to_d / per_second) if part.is_a?(Integer)
  Time.at(seconds + Time.__microseconds(part.to_r / per_second))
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

# ActiveSupport forgets a named zone here.
def at_zoned(time)
  time.__in_zone(time.utc? || time.__zone&.start_with?("<") ? time.__zone : nil)
end

def second(second, usec)
  raise ArgumentError, "subsecx out of range" if usec < 0 || usec >= 1000000
  second.to_i + (usec.is_a?(Integer) ? usec.to_d : usec.to_r) / 1000000
end

def whole_microseconds(seconds)
  micros = seconds * 1000000
  raise NotImplementedError, "a Time stops at microseconds" unless micros.denominator == 1
  micros.to_i.to_d / 1000000
end

def part(part, position)
  named = Date::ABBR_MONTHNAMES.index(part.capitalize) if position == 1
  named || Integer(part, 10)
end
