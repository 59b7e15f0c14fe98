require "active_record"

DATABASE = { adapter: "postgresql", database: ENV.fetch("PGDATABASE") }.freeze
ActiveRecord::Base.establish_connection(DATABASE)
ActiveRecord::Base.schema_format = :sql

Dir[File.expand_path("../app/**/*.rb", __dir__)].each { |path| require path }
