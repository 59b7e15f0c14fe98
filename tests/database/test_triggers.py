"""Triggers as an application writes them, with NEW typed and without."""

import pytest

TABLE = """
CREATE TYPE status AS ENUM ('draft', 'live', 'gone');
CREATE TABLE posts(
  id int, title varchar(20), slug text, status status, views int, price numeric(6,2), score float8,
  pinned boolean, tags varchar[], meta jsonb, token uuid, starts_on date, ends_on date,
  created_at timestamp, updated_at timestamptz);
CREATE TABLE log(note text, data jsonb);
INSERT INTO posts VALUES (1, 'Old', 'old', 'draft', 7, 2.50, 1, NULL, '{b,a,b}', '{"k": 1}',
  '00000000-0000-4000-8000-00000000000a', '2024-01-31', '2024-02-10', '2024-03-05 10:00', '2024-03-05 12:30Z');
"""

CHANGES = [
    ("NEW.slug = NEW.title.parameterize", "slug", "new-title"),
    ("NEW.slug ||= 'x'; NEW.pinned ||= true", "slug || pinned", "oldtrue"),
    ("NEW.slug = NEW.slug.presence || 'none'", "slug", "old"),
    ("NEW.title.strip!; NEW.slug << '-2'", "title || slug", "New Titleold-2"),
    ("NEW.title = NEW.title.squish.truncate(6)", "title", "New..."),
    ("NEW.slug = NEW.title[1, 3] + NEW.slug.reverse + NEW.title.length.to_s", "slug", "Newdlo11"),
    ("NEW.slug = 'm' if NEW.title =~ /title/i && NEW.title.include?('New')", "slug", "m"),
    (
        'NEW.slug = "#{NEW.id}/#{NEW.score}/#{NEW.price}/#{NEW.status}/#{NEW.tags}/#{NEW.pinned}"',
        "slug",
        '1/1.0/2.50/draft/["b", "a", "b"]/',
    ),
    ("NEW.slug = format('%05d %.1f %s', NEW.id, NEW.price, NEW.slug)", "slug", "00001 2.5 old"),
    ("NEW.slug = [NEW.slug, NEW.title.strip].compact.join(' ')", "slug", "old New Title"),
    ("NEW.slug = Digest::MD5.hexdigest(NEW.slug)[0, 4]", "slug", "1496"),
    ("NEW.slug = upper(NEW.slug) + lpad(NEW.id.to_s, NEW.views - 4, '0')", "slug", "OLD001"),
    ("NEW.views += 1; NEW.views = -NEW.views / 3", "views", "-3"),
    ("n = NEW.views; n += 1 if NEW.pinned; NEW.views = n * 2", "views", "14"),
    ("n = NEW.views || 0; n = 5 if n > 5; NEW.views = n", "views", "5"),
    ("NEW.views = NEW.views.clamp(0, 5)", "views", "5"),
    ("NEW.views = [NEW.views, 3].min", "views", "3"),
    ("NEW.views = 0 if NEW.views.between?(1, 9) && (1..9).cover?(NEW.views)", "views", "0"),
    ("NEW.views.times { NEW.score += 0.5 }", "score", "4.5"),
    ("NEW.views = 2.6", "views", "3"),
    ("NEW.price = (NEW.price * NEW.views * 1.1).round(1)", "price", "19.30"),
    ("NEW.price = NEW.pinned ? NEW.price : NEW.price * 2", "price", "5.00"),
    ("NEW.score = NEW.views.to_f / 2 if NEW.price.positive?", "score", "3.5"),
    ("NEW.pinned = NEW.title != OLD.title && NEW.status == OLD.status", "pinned", "true"),
    ("NEW.pinned = !NEW.pinned", "pinned", "true"),
    ("NEW.status = 'live' if NEW.status == 'draft' && NEW.status < 'live'", "status", "live"),
    ("NEW.status = :gone if NEW.status == :draft", "status", "gone"),
    (
        "NEW.status = case NEW.status when 'live' then 'gone' when 'draft' then 'live' end",
        "status",
        "live",
    ),
    ("NEW.pinned = %w[draft live].include?(NEW.status) && NEW.views.in?([7])", "pinned", "true"),
    (
        "NEW.pinned = {'draft' => %w[draft live]}.fetch(OLD.status, []).include?(NEW.status)",
        "pinned",
        "true",
    ),
    (
        "NEW.token = nil if NEW.token == '00000000-0000-4000-8000-00000000000a'",
        "token IS NULL",
        "true",
    ),
    ("NEW.token = SecureRandom.uuid", "token IS NULL", "false"),
    ("NEW.tags = NEW.tags.map(&:upcase).uniq.sort", "tags", "{A,B}"),
    ("NEW.tags << 'c' unless NEW.tags.include?('c')", "tags", "{b,a,b,c}"),
    ("NEW.tags = []", "tags", "{}"),
    ("NEW.tags = (NEW.tags || []) + ['z']", "tags", "{b,a,b,z}"),
    ("NEW.tags = NEW.title.split", "tags", "{New,Title}"),
    ("NEW.meta['n'] = NEW.meta['k'] + 1", "meta", '{"k": 1, "n": 2}'),
    ("m = NEW.meta; m['n'] = 3", "meta", '{"k": 1, "n": 3}'),
    ("NEW.meta = (NEW.meta || {}).merge('by' => NEW.id)", "meta", '{"k": 1, "by": 1}'),
    ("NEW.meta = {id: NEW.id, on: NEW.starts_on}", "meta", '{"id": 1, "on": "2024-01-31"}'),
    ("NEW.meta = []", "meta", "[]"),
    ("NEW.views = NEW.meta['k']; NEW.slug = NEW.meta.keys.first", "views || slug", "1k"),
    ("NEW.ends_on = NEW.starts_on + 1.month", "ends_on", "2024-02-29"),
    ("NEW.ends_on = NEW.starts_on + 30 if NEW.ends_on > NEW.starts_on", "ends_on", "2024-03-01"),
    ("NEW.ends_on = NEW.created_at.to_date.end_of_month", "ends_on", "2024-03-31"),
    ("NEW.views = (NEW.ends_on - NEW.starts_on).to_i", "views", "10"),
    ("NEW.score = (NEW.updated_at - NEW.created_at) / 3600", "score", "2.5"),
    ("NEW.views = NEW.created_at.year + NEW.starts_on.day", "views", "2055"),
    ("NEW.slug = NEW.created_at.strftime('%b %-d')", "slug", "Mar 5"),
    ("NEW.pinned = NEW.updated_at < 1.day.ago && Date.today > NEW.ends_on", "pinned", "true"),
    (
        "NEW.created_at = NEW.created_at.beginning_of_day + NEW.views.days",
        "created_at",
        "2024-03-12 00:00:00",
    ),
    (
        "NEW.updated_at = Time.current; NEW.created_at ||= Time.now.utc",
        "updated_at > created_at",
        "true",
    ),
    (
        "%w[title slug].each { |name| NEW[name] = NEW[name]&.upcase }",
        "title || slug",
        " NEW TITLE OLD",
    ),
    ("NEW[:slug] = OLD['title']", "slug", "Old"),
    ("NEW.pinned = NEW == OLD", "pinned", "false"),
    ("NEW.slug = NEW.to_h.reject { |k, v| OLD.to_h[k] == v }.keys.join", "slug", "title"),
    ("NEW.slug = NEW.to_h.keys.select { |k| NEW[k] != OLD[k] }.join", "slug", "title"),
    ("row = TG_OP == 'DELETE' ? OLD : NEW; NEW.views = row.id + 1", "views", "2"),
    ("row = NEW || OLD; NEW.slug = row.title.strip", "slug", "New Title"),
    ("row = NEW; row.views = 1", "views", "1"),
    ("def bump(row) = row.views += 1\nbump(NEW)", "views", "8"),
    ("NEW.title, NEW.slug = NEW.slug, OLD.title", "title || slug", "oldOld"),
    ("a = NEW.views; NEW.views = 0; NEW.id = a", "id", "7"),
    (
        'NEW.views = fetch_value("SELECT count(*) FROM posts WHERE status = #{NEW.status} AND slug IN (#{NEW.tags})")',
        "views",
        "0",
    ),
    ('NEW.price = fetch_value("SELECT #{NEW.price} + 1")', "price", "3.50"),
    (
        'NEW.slug = fetch_value("SELECT title FROM #{TG_TABLE_SCHEMA}.#{TG_TABLE_NAME} WHERE id = #{OLD.id}")',
        "slug",
        "Old",
    ),
    (
        'NEW.slug = fetch_value("INSERT INTO log VALUES (#{TG_OP}, #{NEW.to_h.slice("id")}) RETURNING note || data::text")',
        "slug",
        'UPDATE{"id": 1}',
    ),
    (
        'NEW.views = fetch_value("SELECT (to_jsonb(#{NEW}) ->> \'id\')::int") + to_jsonb(OLD)["views"]',
        "views",
        "8",
    ),
]


@pytest.mark.parametrize("annotation", ["", "NEW #:: posts\n"], ids=["untyped", "typed"])
@pytest.mark.parametrize(("body", "shown", "expected"), CHANGES)
def test_changing_a_row(db, annotation, body, shown, expected):
    db.execute(TABLE)
    db.create("() RETURNS trigger", f"{annotation}{body}\nNEW")
    db.execute("CREATE TRIGGER t BEFORE UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION f()")
    assert db.value(f"UPDATE posts SET title = ' New Title ' RETURNING ({shown})::text") == expected


def test_a_row_that_the_event_lacks_is_nil(db):
    db.execute("CREATE TABLE t(a int)")
    db.create("() RETURNS trigger", 'puts "#{TG_OP} #{OLD.nil?} #{NEW.nil?} #{OLD&.a}"; NEW || OLD')
    db.execute("""
        CREATE TRIGGER t BEFORE INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION f();
        INSERT INTO t VALUES (NULL); UPDATE t SET a = 1; DELETE FROM t
    """)
    said = [notice.message for notice in db.notices]
    assert said == ["INSERT true false ", "UPDATE false false ", "DELETE false true 1"]
    assert db.rows("TABLE t") == []
    db.execute(
        "CREATE OR REPLACE FUNCTION f() RETURNS trigger LANGUAGE plruby AS 'puts OLD.a; NEW'"
    )
    assert db.error("INSERT INTO t VALUES (1)").sqlstate == "22004"


def test_a_typed_trigger_reads_a_partition_by_name(db):
    db.execute("""
        CREATE TABLE t(a int, b int) PARTITION BY LIST (a);
        CREATE TABLE part(b int, a int);
        ALTER TABLE t ATTACH PARTITION part DEFAULT
    """)
    db.create("() RETURNS trigger", "NEW #:: t\nrow = NEW.dup\nrow.b = row.a * 10\nrow")
    db.execute("CREATE TRIGGER t BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")
    assert db.rows("INSERT INTO t VALUES (1, 2) RETURNING a, b") == [(1, 10)]


def test_transition_tables(db):
    db.execute("CREATE TABLE t(n int); CREATE TABLE totals(name text, total bigint)")
    body = """
      total = query("SELECT n FROM added").sum { |row| row.n * 2 }
      perform("INSERT INTO totals SELECT #{TG_NAME}, count(*) + #{total} FROM added")
      nil
    """
    db.create("() RETURNS trigger", body)
    db.execute("""
        CREATE TRIGGER sums AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION f();
        INSERT INTO t VALUES (1), (2)
    """)
    assert db.rows("TABLE totals") == [("sums", 8)]


def test_instead_of_returns_the_row_it_wrote(db):
    db.execute("CREATE TABLE t(id serial, name text); CREATE VIEW v AS TABLE t")
    db.create(
        "() RETURNS trigger", 'fetch_one("INSERT INTO t(name) VALUES (#{NEW.name}) RETURNING *")'
    )
    db.execute("CREATE TRIGGER t INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION f()")
    assert db.rows("INSERT INTO v(name) VALUES ('a') RETURNING *") == [(1, "a")]


def test_event_trigger(db):
    body = 'pg_event_trigger_ddl_commands.each { |c| puts "#{TG_EVENT} #{TG_TAG} #{c.object_identity}" }'
    db.create("() RETURNS event_trigger", body)
    db.execute("CREATE EVENT TRIGGER e ON ddl_command_end EXECUTE FUNCTION f(); CREATE TABLE t()")
    assert [notice.message for notice in db.notices] == ["ddl_command_end CREATE TABLE public.t"]


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ("NEW.a = 1", "cannot return Integer", "End it with NEW"),
        ('"SKIP"', "cannot return String", "nil skips"),
        ("NEW #:: pg_am\nNEW.amnam", 'no column "amnam"', "amname"),
        ("NEW #:: int\nNEW", "are rows", "table"),
        ("NEW #:: pg_am\nOLD #:: pg_class\nNEW", "another type", "types both"),
        ("NEW.a.frobnicate; NEW", "known only at the call", "NEW #::"),
        ("NEW.a.upcse; NEW", "upcse", "upcase"),
    ],
)
def test_refusals(refuses, body, message, hint):
    refuses("() RETURNS trigger", body, message, hint=hint)
