def upto(last, exclusive)
  items = __sql("Array[String]", "plruby.str_upto($0, $1, $2)", self, last, exclusive)
  items.each { |item| yield item }
  self
end
