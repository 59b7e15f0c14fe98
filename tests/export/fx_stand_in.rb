# Dumps and loads functions as the fx gem does, which Debian does not package: those on the search
# path and in no extension, oldest first, each indented inside a heredoc.
require "active_support/core_ext/string/indent"

module Fx
  SETTINGS = Struct.new(:dump_functions_at_beginning_of_schema).new
  def self.configure = yield(SETTINGS)

  module Dumper
    def tables(stream)
      super unless SETTINGS.dump_functions_at_beginning_of_schema
      @connection.select_rows(<<~SQL).each do |name, sql|
        SELECT proname, pg_get_functiondef(oid) FROM pg_proc
        WHERE pronamespace::regnamespace::name = ANY (current_schemas(false))
          AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e') ORDER BY oid
      SQL
        stream.puts "  create_function :#{name}, sql_definition: <<-'SQL'", sql.indent(6), "  SQL"
      end
      super if SETTINGS.dump_functions_at_beginning_of_schema
    end
  end
end

ActiveRecord::SchemaDumper.prepend(Fx::Dumper)
ActiveRecord::Migration.define_method(:create_function) { |_, sql_definition:| execute(sql_definition) }
