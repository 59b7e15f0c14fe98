class CreateLedger < ActiveRecord::Migration[6.1]
  def up
    create_table(:accounts) { |t| t.integer :cents, null: false }
    create_table :payments do |t|
      t.references :account, null: false, foreign_key: true
      t.integer :cents, null: false
      t.text :memo
    end

    execute <<~SQL
      CREATE FUNCTION describe_payment() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE 'run plruby push'; END $$;
      CREATE TRIGGER describe BEFORE INSERT ON payments
        FOR EACH ROW EXECUTE FUNCTION describe_payment();
    SQL
  end
end
