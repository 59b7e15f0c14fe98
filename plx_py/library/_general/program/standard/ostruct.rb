class OpenStruct
  def initialize(fields = nil)
    @table = {}
    fields&.each_pair { |name, value| self[name] = value }
  end

  def initialize_copy(source) = @table = source.to_h
  def [](name) = @table[name.to_sym]
  def dig(name, *more) = @table.dig(name.to_sym, *more)
  def to_h(&block) = block ? @table.to_h(&block) : @table.dup
  def ==(other) = other.is_a?(OpenStruct) && @table == other.to_h
  def eql?(other) = other.is_a?(OpenStruct) && @table.eql?(other.to_h)
  def hash = @table.hash
  def as_json = { "table" => @table.as_json }
  def respond_to?(name) = @table.key?(name.to_s.chomp("=").to_sym) || super

  def []=(name, value)
    key = name.to_sym
    if !@table.key?(key) && respond_to?(key)
      raise NotImplementedError, "an OpenStruct's field cannot be named #{key}"
    end
    __assign(key, value)
  end

  def each_pair
    return to_enum(:each_pair) unless block_given?
    @table.each_pair { |pair| yield pair }
    self
  end

  def delete_field(name)
    raise NameError, "no field `#{name}' in #{inspect}" unless @table.key?(name.to_sym)
    @table.delete(name.to_sym)
  end

  def freeze
    @table.freeze
    super
  end

  def inspect
    "#<#{self.class}#{@table.map { |name, value| " #{name}=#{value.inspect}" }.join(",")}>"
  end
  alias to_s inspect

  private

  def __missing(name) = @table[name]
  def __assign(name, value) = @table[name] = value
end
