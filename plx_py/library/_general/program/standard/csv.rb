class CSV
  class MalformedCSVError < RuntimeError
    attr_reader :line_number

    def initialize(message, line_number)
      @line_number = line_number
      super("#{message} in line #{line_number}.")
    end
  end

  class Row
    include Enumerable

    def initialize(headers, fields)
      @names, @values = headers.dup, fields.dup
      @names << nil while @names.size < @values.size
      @values << nil while @values.size < @names.size
    end

    def headers = @names.dup
    def fields(*keys) = keys.empty? ? @values.dup : keys.map { |key| self[key] }
    def [](key) = (at = key.is_a?(Integer) ? key : @names.index(key)) && @values[at]
    def dig(key) = self[key]
    def header?(name) = @names.include?(name)
    def size = @values.size
    def empty? = @values.empty?
    def to_h = @names.each_with_object({}) { |name, all| all[name] = self[name] }
    def to_s = CSV.generate_line(@values)
    def ==(other) = to_a == (other.is_a?(Row) ? other.to_a : other)
    def deconstruct = fields
    def deconstruct_keys(_) = to_h
    def inspect = "#<CSV::Row#{map { |name, value| " #{name.is_a?(Symbol) ? name : name.inspect}:#{value.inspect}" }.join}>"
    alias field []
    alias values_at fields
    alias to_hash to_h
    alias to_csv to_s
    alias length size
    alias key? header?
    alias has_key? header?
    alias include? header?
    alias member? header?

    def fetch(name, *default)
      return self[name] if header?(name)
      return yield(name) if block_given?
      raise KeyError, "key not found: #{name}" if default.empty?
      default.first
    end

    def each
      return to_enum unless block_given?
      @names.each_with_index { |name, at| yield [name, @values[at]] }
      self
    end
    alias each_pair each
  end

  class Table
    include Enumerable

    def initialize(rows, headers) = (@rows, @names = rows, headers)
    def headers = @rows.empty? ? @names.dup : @rows.first.headers
    def [](key) = key.is_a?(Integer) || key.is_a?(Range) ? @rows[key] : @rows.map { |row| row[key] }
    def size = @rows.size
    def empty? = @rows.empty?
    def to_a = [headers] + @rows.map(&:fields)
    def to_s = to_a.map { |fields| CSV.generate_line(fields) }.join
    def inspect = "#<CSV::Table mode:col_or_row row_count:#{size + 1}>"
    alias length size
    alias to_csv to_s

    def each(&block)
      return to_enum unless block
      @rows.each(&block)
      self
    end
  end

  # What the block of `generate` is given.
  class Writer
    attr_reader :lines

    def initialize(headers, options) = (@lines, @headers, @options = [], headers, options)

    def <<(row)
      row = row.fields if row.is_a?(Row)
      row = @headers.map { |name| row[name] } if row.is_a?(Hash)
      @headers = row.dup if @headers == true
      @lines << CSV.generate_line(row, **@options)
      self
    end
    alias add_row <<
  end

  class << self
    def parse(text, col_sep: ",", quote_char: '"', headers: false, skip_blanks: false,
              converters: nil, header_converters: nil, &block)
      rows = []
      split(text, col_sep, quote_char, skip_blanks) { |row| rows << row }
      names = headers.is_a?(Array) ? headers : headers && (rows.shift || [])
      raise NotImplementedError, "headers takes true or an Array" if headers.is_a?(String)
      found = converters ? rows.map { |row| row.map { converted(_1, converters) } } : rows
      return block ? found.each(&block) && nil : found unless headers
      keys = header_converters ? names.map { _1 && renamed(_1, header_converters) } : names
      table = Table.new(found.map { |row| Row.new(keys, row) }, keys)
      block ? table.each(&block) && nil : table
    end

    def parse_line(text, col_sep: ",", quote_char: '"', converters: nil)
      split(text, col_sep, quote_char, false) do |row|
        return converters ? row.map { converted(_1, converters) } : row
      end
      nil
    end

    def generate(headers: false, write_headers: false, **options)
      writer = Writer.new(headers, options)
      writer << headers if write_headers && headers.is_a?(Array)
      yield writer
      writer.lines.join
    end

    def generate_line(row, col_sep: ",", quote_char: '"', row_sep: "\n", force_quotes: false)
      fields = row.map do |field|
        text = field.to_s
        special = ["\r", "\n", quote_char, *col_sep.chars].any? { text.include?(_1) }
        next text unless force_quotes || special || (text.empty? && !field.nil?)
        "#{quote_char}#{text.gsub(quote_char) { quote_char * 2 }}#{quote_char}"
      end
      fields.join(col_sep) + row_sep
    end

    private

    def converted(field, name)
      raise NotImplementedError, "converters takes :numeric, :integer or :float" unless %i[numeric integer float].include?(name)
      return if field.nil?
      (name != :float && Integer(field, exception: false)) ||
        (name != :integer && Float(field, exception: false)) || field
    end

    def renamed(header, name)
      return header.downcase if name == :downcase
      raise NotImplementedError, "header_converters takes :symbol or :downcase" unless name == :symbol
      header.downcase.gsub(/[^\s\w]+/, "").strip.gsub(/\s+/, "_").to_sym
    end

    # `state` is :fresh at a field's start, then :plain, or :quoted and at its end :closed.
    def split(text, separator, quote, skip_blanks)
      raise NotImplementedError, "col_sep takes one character" unless separator.size == 1
      ending = text[/\r\n?|\n/] || "\n"
      marks = ending == "\r\n" ? text.scan(/\r\n|./m) : text.chars
      marks << ending unless marks.empty? || marks.last == ending
      row, field, state, line = [], [], :fresh, 1
      marks.each do |mark|
        if state == :quoted
          mark == quote ? state = :closed : field << mark
        elsif mark == separator || mark == ending
          row << (state == :fresh ? nil : field.join) if state != :fresh || mark == separator || !row.empty?
          field, state = [], :fresh
          next if mark == separator || (skip_blanks && row.empty?)
          yield row
          row, line = [], line + 1
        elsif mark == quote
          raise MalformedCSVError.new("Illegal quoting", line) if state == :plain
          field << mark if state == :closed
          state = :quoted
        elsif state == :closed
          raise MalformedCSVError.new("Any value after quoted field isn't allowed", line)
        elsif mark == "\r" || mark == "\n"
          raise MalformedCSVError.new("Unquoted fields do not allow new line <#{mark.inspect}>", line)
        else
          field << mark
          state = :plain
        end
      end
      raise MalformedCSVError.new("Unclosed quoted field", line) if state == :quoted
    end
  end
end

class Array
  def to_csv(**options) = CSV.generate_line(self, **options)
end

class String
  def parse_csv(**options) = CSV.parse_line(self, **options)
end
