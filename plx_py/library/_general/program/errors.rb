def key(error, noted)
  raise NoMethodError, "undefined method `key' for #{error.inspect}" unless error.is_a?(KeyError)
  raise ArgumentError, "no key is available" unless noted && noted[0] == error.message
  noted[1]
end
