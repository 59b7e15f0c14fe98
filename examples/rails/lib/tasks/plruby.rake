namespace :plruby do
  desc "Create or replace the routines of db/ruby"
  task push: "db:load_config" do
    config = ActiveRecord::Base.connection_db_config.configuration_hash
    names = { host: "PGHOST", port: "PGPORT", database: "PGDATABASE", username: "PGUSER",
              password: "PGPASSWORD", sslmode: "PGSSLMODE" }
    env = config.slice(*names.keys).compact.to_h { |key, value| [names[key], value.to_s] }
    system(env, "plruby", "push", "db/ruby", exception: true)
  end
end

Rake::Task["db:migrate"].enhance do
  Rake::Task["plruby:push"].invoke
  Rake::Task["db:_dump"].invoke # Again, now with the routines.
end
