def iso8601(digits)
  raise ArgumentError, "negative number of digits" if digits < 0
  __sql("String", "plruby.time_iso8601($0, $1, $2)", self.__instant, self.__zone, digits)
end
