-- What the everyday functions read.

CREATE UNLOGGED TABLE person AS
SELECT g AS id,
       '  User.' || g || '@Example.COM ' AS email,
       (ARRAY['Ann Lee', 'José de la Cruz', 'mary-jane o''neil', 'Bob  Stone'])[g % 4 + 1] || ' ' || g AS name,
       '+1 (555) ' || lpad((g % 1000)::text, 3, '0') || '-' || lpad((g % 10000)::text, 4, '0') AS phone,
       (g % 2000 + 0.25)::numeric AS total,
       g % 7 = 0 AS vip,
       date '1970-01-01' + g % 15000 AS born,
       (4000000000000000 + g * 7919::bigint)::text AS card,
       ARRAY[' Ruby', 'sql ', 'ruby', 'T' || g % 50] AS tags,
       jsonb_build_object('id', g, 'password', 'x', 'user', jsonb_build_object('name', 'n' || g, 'plan', 'pro'),
         'items', jsonb_build_array(jsonb_build_object('qty', g % 5, 'cents', 250), jsonb_build_object('qty', 2, 'cents', g % 900))) AS doc,
       'See **item ' || g || '** and then **the rest** of it, at some length, before you answer.' AS note
FROM generate_series(1, 10000) g;
CREATE UNIQUE INDEX ON person (id);
CREATE UNLOGGED TABLE sink (id int, email text, name text, touched date);
ANALYZE person
;
