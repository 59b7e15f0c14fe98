# Reads {line, zone, rows} requests. For each expression of the line, writes the Ruby that prints its
# result in a way that plruby shares, and what that gives for each row: {value:} or {classes:},
# and {overflow:}, whether it met an Integer past 64 bits.
require "json"
require "bigdecimal/util"
require "time"
require "active_support/all"
require_relative "../support/overflow"
$VERBOSE = nil

FLOATS = { "NaN" => Float::NAN, "Infinity" => Float::INFINITY, "-Infinity" => -Float::INFINITY }
READERS = {
  "ijk" => ->(text) { Integer(text) },
  "xy" => ->(text) { FLOATS.fetch(text) { Float(text) } },
  "mn" => ->(text) { BigDecimal(text) },
  "de" => ->(text) { Date.iso8601(text) },
  "tu" => ->(text) { Time.iso8601(text).getlocal },
  "v" => ->(text) { ActiveSupport::Duration.parse(text) },
  "spz" => ->(text) { text.dup }
}

def printer(value)
  case value
  when ActiveSupport::Duration then "&.to_f"
  when Time then "&.iso8601(6)"
  when Date then "&.iso8601"
  when BigDecimal then "&.+(0)&.to_s('F')"
  end
end

def outcome(source, names, values)
  { value: eval("->(#{names.join(", ")}) { #{source} }").(*values) }
rescue StandardError => e
  { classes: e.class.ancestors.grep(Class).map(&:name) }
end

def outcomes(source, rows)
  rows.map do |row|
    values = row.map { |name, text| text && READERS.find { |key, _| key.include?(name) }[1].(text) }
    result = nil
    overflow = Overflow.during? { result = outcome(source, row.keys, values) }
    { **result, overflow: }
  end
end

def expressions(line)
  node = RubyVM::AbstractSyntaxTree.parse(line).children.last
  return [line] unless node.type == :LIST

  node.children.compact.map { line.byteslice(_1.first_column..._1.last_column) }
end

$stdin.each_line do |request|
  line, zone, rows = JSON.parse(request).values_at("line", "zone", "rows")
  Time.zone = ENV["TZ"] = zone
  answers = expressions(line).map do |expression|
    samples = outcomes(expression, rows).map { _1[:value] }
    source = "(#{expression})#{samples.filter_map { printer(_1) }.first}.inspect"
    [expression, source, outcomes(source, rows)]
  end
  puts JSON.generate(answers)
end
