# Reads a JSON list of [parameters, body, rows], each row as Ruby source. Prints for each row
# ["value", text, whether a BigDecimal was printed], ["error", class] or ["unknown", why].
%w[json set time timeout bigdecimal/util base64 cgi digest erb openssl
   pathname securerandom uri zlib active_support/all active_support/security_utils]
  .each { require _1 }

# ActiveSupport replaces Date#xmlschema, and Ruby decides.
Date.prepend(Module.new { def xmlschema = iso8601 })
$VERBOSE = nil
$stdout = File.open(File::NULL, "w")
Time.zone = ENV["TZ"] = "UTC"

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

def outcome(function, row)
  $decimal = false
  text = Timeout.timeout(0.2) { function.(*eval(row)) }.dup.force_encoding("UTF-8")
  text.valid_encoding? && text.size < 100_000 ? ["value", text, $decimal] : ["unknown", "text"]
rescue Incomparable, Timeout::Error, NoMemoryError, SystemStackError => e
  ["unknown", e.class.name]
rescue StandardError, NotImplementedError => e
  # The tables also have some methods of later versions of Ruby and ActiveSupport.
  e.is_a?(NoMethodError) && !e.receiver.nil? ? ["unknown", e.name] : ["error", e.class.name]
end

outcomes = JSON.parse($stdin.read).map do |parameters, body, rows|
  function = eval("lambda do |#{parameters}|\n$~ = nil\n#{body}\nend")
  rows.map { outcome(function, _1) }
end
STDOUT.puts JSON.generate(outcomes)
