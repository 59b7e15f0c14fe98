# A pattern is tried on the rest of the text, whose start is where \A and ^ match.
class StringScanner
  attr_reader :string, :matched, :charpos

  def initialize(string)
    @string = string
    reset
  end

  def reset = move_to(0)
  def terminate = move_to(@string.size)
  def rest = @string[@charpos..]
  def rest_size = rest.bytesize
  def eos? = @charpos >= @string.size
  def rest? = !eos?
  def pos = @string[0, @charpos].bytesize
  def beginning_of_line? = @charpos == 0 || @string[@charpos - 1] == "\n"
  def matched? = !@matched.nil?
  def matched_size = @matched&.bytesize
  def pre_match = @matched && @string[0, @start]
  def post_match = @matched && @string[@start + @matched.size..]
  def captures = @matched && @groups.drop(1).map { |group| group || "" }
  def scan(pattern) = find(pattern, true, true)
  def scan_until(pattern) = find(pattern, false, true)
  def check(pattern) = find(pattern, true, false)
  def check_until(pattern) = find(pattern, false, false)
  def skip(pattern) = scan(pattern)&.bytesize
  def skip_until(pattern) = scan_until(pattern)&.bytesize
  def match?(pattern) = check(pattern)&.bytesize
  def exist?(pattern) = check_until(pattern)&.bytesize
  def getch = scan(/./m)
  def peek(bytes) = rest[0, characters(@charpos, bytes)]
  alias pointer pos
  alias bol? beginning_of_line?

  def pos=(bytes)
    raise RangeError, "index out of range" if bytes.abs > @string.bytesize
    @charpos = characters(0, bytes < 0 ? bytes + @string.bytesize : bytes)
  end

  def [](group)
    return unless @matched
    return @groups[group] if group.is_a?(Integer)
    @named.fetch(group.to_s) { raise IndexError, "undefined group name reference: #{group}" }
  end

  def unscan
    raise "unscan error: can't unscan: prev match had failed" unless @matched
    move_to(@before)
  end

  private

  def move_to(position)
    @charpos = @before = @start = position
    @matched = nil
    self
  end

  def characters(from, bytes)
    count = 0
    while bytes > 0 && from + count < @string.size
      bytes -= @string[from + count].bytesize
      count += 1
    end
    raise ArgumentError, "text cannot hold a part of a character" if bytes < 0
    count
  end

  def find(pattern, here, advance)
    @matched, text, skipped = nil, rest, 0
    if pattern.is_a?(String)
      return unless text.start_with?(pattern)
      @groups, @named = [pattern.dup], {}
    else
      found = pattern.match(text)
      return if found.nil? || (here && found.begin(0) > 0)
      @groups, @named, skipped = found.to_a, found.named_captures, found.begin(0)
    end
    @matched, @before, @start = @groups[0], @charpos, @charpos + skipped
    @charpos = @start + @matched.size if advance
    text[0, skipped + @matched.size]
  end
end
