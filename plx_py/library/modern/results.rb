# What stands before a value when a Hash is inspected.
def label(key)
  return "#{key.inspect}=>" unless __modern?
  return "#{key.inspect} => " unless key.is_a?(Symbol)
  bare = key.inspect.match?(/\A:[^"@$!]/) && !key.to_s.match?(%r{[-+*/`%^&|\]<=>~@]\z})
  "#{bare ? key.to_s : key.to_s.inspect}: "
end

def json_to_s
  is_a?(Hash) || is_a?(Array) ? inspect : __sql("String", "plruby.json_to_s($0)", self)
end

def whole_point
  sub(/\A(\s*[-+]?\d+(?:_\d+)*)\.(?=[eE][-+]?\d|\s*\z)/, '\1.0')
end

def humanize(capitalize, keep_id_suffix)
  phrase = tr("_", " ").lstrip
  phrase = phrase.delete_suffix(" id") if end_with?("_id") && !keep_id_suffix
  phrase = phrase.downcase
  capitalize ? phrase.chr.upcase + phrase.from(1).to_s : phrase
end

def titleize(keep_id_suffix)
  __sql("String", "plruby.str_word_capitals($0)", underscore.humanize(keep_id_suffix: keep_id_suffix))
end

def size
  raise TypeError, "can't iterate from #{self.begin.class}" unless self.begin.respond_to?(:succ)
  __size
end

def json_match(pattern)
  __sql("String", "plruby.json_receiver($0, 'string', '=~') ->> 0", self) =~ pattern unless nil?
end
