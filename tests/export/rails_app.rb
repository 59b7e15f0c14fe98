# Drives the files of docs/rails.md, laid out in the current directory, against $PGDATABASE.
require "active_record"
require "json"

CONFIG = { adapter: "postgresql", database: ENV.fetch("PGDATABASE") }
ActiveRecord::Base.establish_connection(CONFIG)
ActiveRecord::Migration.verbose = false
require "./app/models/account"

def failure
  yield
rescue StandardError => error
  [error.class.name, error.cause.class.name, error.message.lines.first.strip]
end

case ARGV
in ["migrate", version]
  ActiveRecord::MigrationContext.new("db/migrate", ActiveRecord::SchemaMigration).migrate(Integer(version))
  ActiveRecord::Tasks::DatabaseTasks.structure_dump(CONFIG, "db/structure.sql")
  File.write("db/structure.sql", ActiveRecord::Base.connection.dump_schema_information, mode: "a")
in ["load"]
  ActiveRecord::Tasks::DatabaseTasks.structure_load(CONFIG, "db/structure.sql")
in ["fx", "dump"]
  require_relative "fx_stand_in"
  require "./config/initializers/plruby"
  File.open("db/schema.rb", "w") { ActiveRecord::SchemaDumper.dump(ActiveRecord::Base.connection, _1) }
in ["fx", "load"]
  require_relative "fx_stand_in"
  load File.expand_path("db/schema.rb")
  puts ActiveRecord::Base.connection.select_value("SHOW check_function_bodies")
in ["use"]
  account = Account.create!(email: " Ann@Example.com ", balance: 10)
  seen = { email: account.reload.email, invalid: failure { Account.create!(email: "nobody") } }
  Account.cache do
    Account.transaction do
      seen[:balances] = [account.withdraw(3), account.withdraw(3)].map(&:to_i)
      seen[:overdrawn] = failure { account.withdraw(5) }
      seen[:left] = account.reload.balance.to_i
    end
  end
  puts JSON.generate(seen)
in ["raise", *bodies]
  raised = bodies.map { |body| failure { Account.connection.execute("DO LANGUAGE plruby $$#{body}$$") } }
  puts JSON.generate(raised.map { _1.first(2) })
end
