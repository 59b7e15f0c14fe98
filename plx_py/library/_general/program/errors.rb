def key(error, noted)
  raise NoMethodError, "undefined method `key' for #{error.inspect}" unless error.is_a?(KeyError)
  raise ArgumentError, "no key is available" unless noted && noted[0] == error.message
  noted[1]
end

def check_cause(cause, alone)
  raise ArgumentError, "only cause is given with no arguments" if alone
  raise TypeError, "exception object expected" unless cause.nil? || cause.is_a?(Exception)
end
