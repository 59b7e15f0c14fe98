def chr
  raise RangeError, "#{self} out of char range" if self < 0 || self > 255
  raise RangeError, "text cannot hold the byte #{self}" if self == 0 || self > 127
  __sql("String", "chr($0::int)", self)
end

def character
  raise RangeError, "#{self} out of char range" if self < 1 || self > 0x10FFFF
  raise RangeError, "invalid codepoint in UTF-8" if self.between?(0xD800, 0xDFFF)
  __sql("String", "chr($0::int)", self)
end
