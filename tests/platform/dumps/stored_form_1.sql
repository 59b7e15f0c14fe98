--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: plruby; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS plruby WITH SCHEMA pg_catalog;


--
-- Name: status; Type: TYPE; Schema: public; Owner: -
--

CREATE TYPE public.status AS ENUM (
    'open',
    'paid'
);


--
-- Name: a_halves(integer); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.a_halves(n integer) RETURNS SETOF text
    LANGUAGE plruby
    AS $$/* plruby 1 crc32:3e85a78b */ DECLARE error pg_catalog.text; error_2 pg_catalog.text; BEGIN
  IF n IS NULL THEN RAISE EXCEPTION USING MESSAGE = 'undefined method `times'' for nil:NilClass', ERRCODE = '22004'; END IF; FOR i IN 0 .. GREATEST(n, 0) - 1 LOOP BEGIN
      RETURN NEXT (-i::bigint >> 1)::pg_catalog.text || ' ' || plruby.flo_to_s(i::double precision / 2.0) || ' '::pg_catalog.text || (6::bigint / i)::pg_catalog.text; EXCEPTION
      WHEN SQLSTATE '22012' THEN GET STACKED DIAGNOSTICS error = RETURNED_SQLSTATE, error_2 = MESSAGE_TEXT;
        RETURN NEXT plruby.error_message(error, error_2); END; END LOOP;
  RETURN;
END
-- Ruby source:
--|
--|   n.times do |i|
--|     emit "#{-i / 2} #{i / 2.0} #{6 / i}"
--|   rescue ZeroDivisionError => e
--|     emit e.message
--|   end
--|
$$;


--
-- Name: a_pay(integer); Type: PROCEDURE; Schema: public; Owner: -
--

CREATE PROCEDURE public.a_pay(IN id integer)
    LANGUAGE plruby
    AS $_$/* plruby 1 crc32:8a7f39d1 */ #variable_conflict use_column <<self>> DECLARE id_ ALIAS FOR $1; id record; BEGIN
  UPDATE orders SET status = 'paid' WHERE id = self.id_;
  COMMIT; RETURN;
END
-- Ruby source:
--|
--|   execute("UPDATE orders SET status = 'paid' WHERE id = #{id}")
--|   commit
--|
$_$;


--
-- Name: a_summary(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.a_summary(label text) RETURNS text
    LANGUAGE plruby STABLE
    AS $$/* plruby 1 crc32:e96e2a77 */ #variable_conflict use_column DECLARE total numeric; order_ record; tmp numeric; BEGIN

  total := 0;
  FOR order_ IN SELECT amount FROM orders WHERE status = 'paid' ORDER BY id LOOP
    IF plruby.numeric(order_.amount) IS NOT NULL THEN tmp := plruby.numeric(with_tax(plruby.numeric(order_.amount))); IF tmp IS NULL THEN RAISE EXCEPTION USING MESSAGE = 'nil can''t be coerced into BigDecimal', ERRCODE = 'RB001'; END IF; total := total + tmp; END IF;
  END LOOP;
  RETURN COALESCE(label, 'Total') || E':\t' || total::pg_catalog.text || E' €\n';
END
-- Ruby source:
--|
--|   # Comments keep */ and /* and \ and é.
--|   total = 0
--|   query("SELECT amount FROM orders WHERE status = 'paid' ORDER BY id").each do |order|
--|     total += with_tax(order.amount) unless order.amount.nil?
--|   end
--|   "#{label || "Total"}:\t#{total} €\n"
--|
$$;


--
-- Name: a_tidy(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.a_tidy() RETURNS trigger
    LANGUAGE plruby
    AS $$/* plruby 1 crc32:29844818 */ DECLARE tmp pg_catalog.text; tmp_2 pg_catalog.text; BEGIN
  IF NEW IS NOT DISTINCT FROM NULL THEN RAISE EXCEPTION USING MESSAGE = 'undefined method `customer'' for nil:NilClass', ERRCODE = '22004'; END IF; tmp := plruby.str_strip(plruby.any_text(COALESCE(plruby.any_value(NEW.customer), plruby.nil_error(plruby.any_value(NEW.customer), 'strip')))); tmp_2 := plruby.str_capitalize(tmp); IF NEW IS NOT DISTINCT FROM NULL THEN RAISE EXCEPTION USING MESSAGE = 'undefined method `customer='' for nil:NilClass', ERRCODE = '22004'; END IF; NEW.customer := tmp_2;
  RETURN NEW;
END
-- Ruby source:
--|
--|   NEW.customer = NEW.customer.strip.capitalize
--|   NEW
--|
$$;


--
-- Name: with_tax(numeric); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.with_tax(amount numeric) RETURNS numeric
    LANGUAGE plruby IMMUTABLE
    AS $$/* plruby 1 crc32:73466ec3 */ BEGIN
  RETURN pg_catalog.round(COALESCE(amount, plruby.nil_error(amount, '*')) * 1.2, 2);
END
-- Ruby source:
--|
--|   (amount * 1.2).round(2)
--|
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: orders; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.orders (
    id integer NOT NULL,
    customer text,
    amount numeric(10,2),
    status public.status
);


--
-- Data for Name: orders; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.orders (id, customer, amount, status) FROM stdin;
1	Ada	10.00	paid
2	Bob	2.50	open
\.


--
-- Name: orders orders_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);


--
-- Name: orders_with_tax_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX orders_with_tax_idx ON public.orders USING btree (public.with_tax(amount));


--
-- Name: orders tidy; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER tidy BEFORE INSERT ON public.orders FOR EACH ROW EXECUTE FUNCTION public.a_tidy();


--
-- PostgreSQL database dump complete
--


