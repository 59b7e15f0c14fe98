# Runs bodies in real Ruby: a JSON job on each line of stdin, a JSON answer on each line of stdout.
%w[base64 bigdecimal bigdecimal/util cgi date digest json securerandom set time uri].each do |name|
  require name
end
if ARGV.include?("--active-support")
  require "active_support/all"
  Time.zone = "UTC"
end

module Oracle
  def self.encode(value)
    return ["duration", value.parts.to_h] if value.class.name == "ActiveSupport::Duration"

    case value
    when nil, true, false, Integer then value
    when String, Symbol then ["string", [value.to_s].pack("m0")]
    when Float then ["float", value.to_s]
    when BigDecimal then ["decimal", value.to_s]
    when Time, DateTime then ["time", value.to_time.getutc.strftime("%FT%T.%6N+00:00")]
    when Date then ["date", value.iso8601]
    when Array, Set then ["array", value.map { |item| encode(item) }]
    when Hash then ["hash", value.map { |key, item| [key.to_s, encode(item)] }]
    else ["other", value.inspect]
    end
  end

  def self.call(definition, arguments)
    receiver = Class.new.new
    receiver.instance_eval(definition)
    outcome { receiver.instance_eval("f(#{arguments})") }
  rescue ScriptError => e
    outcome { raise e }
  end

  def self.outcome
    { value: encode(yield) }
  rescue Exception => e
    { classes: e.class.ancestors.grep(Class).map(&:name), message: e.message.scrub }
  end

  # The body is a lambda's, where it may assign constants and `return`.
  def self.answer(job)
    definition = "define_singleton_method(:f, &->(#{job['names'].join(', ')}) do\n#{job['body']}\nend)"
    return overflows?(definition, *job["calls"]) if job["overflow"]
    return job["calls"].map { |arguments| apart { as_script(job, arguments) } } if job["body"].match?(LASTING) && !job["lasting"]

    job["calls"].map { |arguments| call(definition, arguments) }
  end

  # What outlasts a call in Ruby, or means something else at the top of a file.
  LASTING = /^\s*(class|module)\b|\b(Struct|Data|Class)\.|(?<![\w"'\\])[@$][a-z@]\w*\s*(\|\||[-+])?=|frozen_string_literal/

  def self.as_script(job, arguments)
    magic, body = job["body"].match(/\A((?:\s*#[^\n]*\n)*)(.*)/m).captures
    outcome { eval("#{magic}->(#{job['names'].join(', ')}) do\n#{body}\nend", TOPLEVEL_BINDING).call(*eval("[#{arguments}]")) }
  end

  def self.apart
    reader, writer = IO.pipe
    child = fork do
      writer.write(JSON.generate(yield))
      exit!
    end
    writer.close
    JSON.parse(reader.read).tap { Process.wait(child) }
  end

  # In a process of its own, since the trace would slow every later job.
  def self.overflows?(definition, arguments)
    child = fork do
      require_relative "overflow"
      exit!(Overflow.during? { call(definition, arguments) })
    end
    Process.wait2(child).last.success?
  end
end

answers = $stdout.dup
answers.sync = true
$stdout.reopen(File::NULL)
$stdin.each_line { |line| answers.puts JSON.generate(Oracle.answer(JSON.parse(line))) }
