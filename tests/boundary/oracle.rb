# Reads the column v of each row of the table t, as Active Record does, and describes it.
%w[json digest ipaddr active_record active_support/all].each { require _1 }
ActiveRecord::Base.establish_connection(adapter: "postgresql", database: ARGV[0])

class Row < ActiveRecord::Base
  self.table_name = "t"
  attribute :v, :interval if columns_hash["v"].sql_type == "interval"

  # Active Record has no multiranges, so each range in one is read by itself.
  def value
    return v unless v && self.class.columns_hash["v"].sql_type == "int4multirange"
    range = ActiveRecord::ConnectionAdapters::PostgreSQL::OID::Range.new(ActiveModel::Type::Integer.new)
    v.scan(/\[[^)]*\)/).map { range.deserialize(_1) }
  end
end

def describe(probe, v)
  eval(probe).to_s
rescue StandardError
  nil
end

probes = JSON.parse($stdin.read)
puts JSON.generate(Row.all.to_h { |row| [row.id, probes.to_h { [_1, describe(_1, row.value)] }] })
