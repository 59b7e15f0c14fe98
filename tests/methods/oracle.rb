# Reads a JSON list of [parameters, body, rows], each row as Ruby source. Prints for each row
# {text:, decimal: whether a BigDecimal was printed}, {classes:, missing: a method's name} or
# {unknown: why}. With --overflow it prints whether the row meets an Integer past 64 bits.
%w[json set time bigdecimal/util base64 cgi digest erb ipaddr openssl
   pathname securerandom uri zlib active_support/all active_support/security_utils]
  .each { require _1 }

# ActiveSupport replaces Date#xmlschema, and Ruby decides.
Date.prepend(Module.new { def xmlschema = iso8601 })
$VERBOSE = nil
$stdout = File.open(File::NULL, "w")
Time.zone = ENV["TZ"] = "UTC"

Rack = Module.new { const_set :Utils, ActiveSupport::SecurityUtils } # It has the same two methods.

# SQL's types print as the server prints them.
module Decimal
  def inspect = ($decimal = true) && to_s("F")
  def to_s(*format) = format.empty? ? inspect : super
end
BigDecimal.prepend(Decimal)
# What has no such counterpart is not compared: a duration's text, and dates of the Julian calendar.
Incomparable = Class.new(Exception)
def modern(time) = time.year.between?(1583, 9999) ? time : raise(Incomparable)
Date.prepend(Module.new { def inspect = modern(self).iso8601 })
ActiveSupport::Duration.prepend(Module.new do
  def inspect = raise(Incomparable)
  def to_s = inspect
end)

# Ruby and ActiveSupport disagree on whether a Range includes another, and on a Range that
# has no beginning.
Range.prepend(Module.new do
  %i[=== include? member? overlaps?].each do |name|
    define_method(name) do |other|
      unclear = other.is_a?(Range) && (name != :overlaps? || !self.begin || !other.begin)
      unclear ? raise(Incomparable) : super(other)
    end
  end
end)

# Every String of ours is UTF-8, also one from Integer#chr or Base64.decode64.
String.prepend(Module.new do
  def inspect = encoding == Encoding::UTF_8 ? super : dup.force_encoding("UTF-8").inspect
end)
module Instant
  def inspect = modern(self).strftime("%F %T.%6N").sub(/\.?0*\z/, "") + strftime("%:::z")
  def to_s(*format) = format.empty? ? inspect : super
end
[Time, ActiveSupport::TimeWithZone].each { _1.prepend(Instant) }

# An endless call is stopped by its own CPU time, which other load on the machine does not change.
Endless = Class.new(Exception)
def cpu_time = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
Thread.new do
  loop do
    sleep 0.05
    next unless $deadline && cpu_time > $deadline

    $deadline = nil
    Thread.main.raise(Endless)
  end
end

def bounded
  $deadline = cpu_time + 0.5
  yield
ensure
  $deadline = nil
end

def outcome(function, row)
  $decimal = false
  text = bounded { function.(*eval(row)) }.dup.force_encoding("UTF-8")
  return { unknown: "text" } unless text.valid_encoding? && text.size < 100_000

  { text:, decimal: $decimal }
rescue Incomparable, Endless, NoMemoryError, SystemStackError => e
  { unknown: e.class.name }
rescue StandardError, NotImplementedError => e
  missing = e.name if e.is_a?(NoMethodError) && !e.receiver.nil?
  { classes: e.class.ancestors.grep(Class).map(&:name), missing: }
end

require_relative "../support/overflow" if ARGV.include?("--overflow")

outcomes = JSON.parse($stdin.read).map do |parameters, body, rows|
  function = eval("lambda do |#{parameters}|\n$~ = nil\n#{body}\nend")
  next rows.map { |row| Overflow.during? { outcome(function, row) } } if defined?(Overflow)

  last = nil # One endless row is enough to wait for.
  rows.map { last = last == { unknown: "Endless" } ? last : outcome(function, _1) }
end
STDOUT.puts JSON.generate(outcomes)
