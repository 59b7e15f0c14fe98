# Drives the example application, copied to the current directory, against $PGDATABASE.
require "active_record"
require "json"

CONFIG = { adapter: "postgresql", database: ENV.fetch("PGDATABASE") }
ActiveRecord::Base.establish_connection(CONFIG)
ActiveRecord::Migration.verbose = false

def failure
  yield
rescue StandardError => error
  [error.class.name, error.cause.class.name, error.message.lines.first.strip]
end

case ARGV
in ["fx", "dump"]
  require_relative "fx_stand_in"
  require "./config/initializers/plruby"
  File.open("db/schema.rb", "w") { ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, _1) }
in ["fx", "load"]
  require_relative "fx_stand_in"
  load File.expand_path("db/schema.rb")
  puts ActiveRecord::Base.connection.select_value("SHOW check_function_bodies")
in ["raise", *bodies]
  raised = bodies.map { |body| failure { ActiveRecord::Base.connection.execute("DO LANGUAGE plruby $$#{body}$$") } }
  puts JSON.generate(raised.map { _1.first(2) })
end
