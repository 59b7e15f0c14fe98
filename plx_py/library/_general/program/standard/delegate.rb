class SimpleDelegator
  def initialize(object) = @delegate_sd_obj = object
  def __getobj__ = @delegate_sd_obj
  def __setobj__(object) = @delegate_sd_obj = object
  def initialize_copy(source) = @delegate_sd_obj = source.__getobj__.dup
  def to_s = __getobj__.to_s
  def inspect = __getobj__.inspect
  def hash = __getobj__.hash
  def blank? = __getobj__.blank?
  def as_json = __getobj__.as_json
  def <=>(other) = __getobj__ <=> other
  def ===(other) = __getobj__ === other
  def =~(other) = __getobj__ =~ other
  def ==(other) = other.equal?(self) || __getobj__ == other
  def eql?(other) = other.equal?(self) || other.eql?(__getobj__)
  def respond_to?(name) = super || __getobj__.respond_to?(name)

  def freeze
    __getobj__.freeze
    super
  end

  private

  def __missing(name, ...) = __getobj__.public_send(name, ...)
end
