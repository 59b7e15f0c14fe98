# Tells whether some code meets an Integer past 64 bits, if only on the way to its answer, as
# `a * b % 7` may. It sees what methods return to code from `eval`, and nothing inside a library.
module Overflow
  # Otherwise `+` and `*` are instructions, which no trace sees.
  RubyVM::InstructionSequence.compile_option = { specialized_instruction: false }

  # Turning a trace on is slow, so it stays on.
  TracePoint.new(:c_return, :return) do |point|
    value = point.return_value
    next unless (Array === value ? value : [value]).any? { Integer === _1 && _1.bit_length > 63 }

    # A method that is written in Ruby is still on the stack.
    @seen ||= caller_locations(point.event == :return ? 2 : 1, 1).first.path.start_with?("(eval")
  end.enable

  def self.during?
    @seen = false
    yield
    @seen
  end
end
