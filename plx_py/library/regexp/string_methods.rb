def splice_group(pattern, group, text)
  match = match(pattern)
  raise IndexError, "regexp not matched" unless match
  start = match.begin(group)
  raise IndexError, "regexp group #{group} not matched" unless start
  self[start, match[group].size] = text
end
