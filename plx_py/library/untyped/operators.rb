def is_a?(type)
  name = __class
  if name == "JSON" then __as("Json").is_a?(type)
  elsif name == "Boolean" then __as("Boolean").is_a?(type)
  elsif name == "Integer" then 0.is_a?(type)
  elsif name == "Float" then 0.5.is_a?(type)
  elsif name == "BigDecimal" then 0.to_d.is_a?(type)
  elsif name == "Array" || name == "Multirange" then [].is_a?(type)
  elsif name == "Hash" then {}.is_a?(type)
  elsif name == "Range" then (0..1).is_a?(type)
  elsif name == "Bytes" then "".is_a?(type)
  elsif name == "Duration" then 0.days.is_a?(type)
  else name == type.name || type == Object || type == Comparable
  end
end
