"""The SQL functions that the compiler calls: result type, volatility, and whether each can raise.

A line gives those three and then the names, and tests/platform/test_registry.py checks it against
pg_proc. A result of `first` is the first argument's type, and one that `varies` depends on the
arguments in another way. The volatility is the highest among a name's overloads. A function is
`safe` if, as the compiler calls it, it fails only for want of memory.
"""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

from plx_py import ir

Volatility = Literal["immutable", "stable", "volatile"]
VOLATILITIES: tuple[Volatility, ...] = ("immutable", "stable", "volatile")
FIRST = "first"
SCHEMAS = ("pg_catalog", "plruby")

_BUILT_IN = """
boolean immutable safe: isempty isfinite starts_with upper_inc
first immutable raises: abs substr
first immutable safe: array_append array_cat array_remove btrim lower ltrim replace reverse rtrim
  upper
varies immutable safe: broadcast family host inet_send int8send masklen netmask network position
  set_masklen
integer immutable raises: jsonb_array_length
integer immutable safe: array_length array_lower array_position array_upper ascii cardinality
  char_length hashtext octet_length strpos
integer immutable safe: num_nulls
integer stable safe: length pg_column_size
jsonb immutable raises: jsonb_set
jsonb stable safe: jsonb_build_array jsonb_build_object to_jsonb
text immutable raises: chr initcap lpad quote_ident repeat rpad split_part to_hex
text immutable safe: jsonb_typeof left md5 regexp_replace right translate
text stable raises: format quote_literal quote_nullable to_char
text stable safe: array_to_string concat
text[] immutable safe: regexp_match regexp_split_to_array string_to_array
varies immutable raises: acos acosh array_agg array_ndims array_replace asin asinh atan atan2 atanh
  bool_or btarraycmp btint8cmp ceil div cos cosh count decode encode floor gcd get_byte lcm max min
  min_scale rank
  round row_number scale sha256 sha384 sha512 sign sin sinh sqrt string_agg sum tan tanh
  timestamptz_send trim_scale trunc unnest
varies immutable safe: array_fill array_positions array_prepend
varies stable raises: convert_to date_part date_trunc generate_series now to_json
varies stable safe: pg_typeof
varies volatile raises: clock_timestamp gen_random_uuid pg_sleep random
"""
_HELPERS = """
bigint immutable raises: bytes_number int_digit_sum
  any_int date_weekday dec_to_i flo_bits flo_cmp flo_domain_error
  flo_mantissa flo_quotient flo_to_i int8 int_bit_length int_div int_flo_cmp int_mod int_parse
  int_pow int_pow_mod int_shl int_shr int_sqrt int_total json_as_int json_get_i json_other_to_i
  json_to_i str_crc32 str_default_port str_ord str_to_i str_to_i_base str_to_i_radix
  time_directive_number time_part time_whole_seconds time_year whole
bigint immutable safe: re_index
bigint stable raises: time_offset time_to_i
bigint volatile raises: int_random str_random_below
bigint[] immutable raises: ary_to_i int_digits str_bytes str_codepoints
bigint[] immutable safe: ary_counts
boolean immutable raises: any_bool bool date_leap flo_signbit fmt_near_tie json_as_bool
  json_compare json_empty json_include re_member str_blank str_code_is_attached
  str_code_is_pictograph str_code_is_printable str_code_is_rare_in_cluster str_code_is_word
  str_is_ipv6 str_is_unicode str_set_negated
boolean immutable safe: ary_meets ary_within json_blank json_equal json_is_int str_ascii_only
  str_ends_with
boolean stable raises: any_covers any_eq any_holds any_lacks any_nil
bytea stable raises: any_bytes
bytea immutable raises: bytes_decode64 bytes_strict_decode64 bytes_url_decode64
  re_spelled str_digest str_hmac str_pack_bytes str_sha1
bytea volatile raises: str_random_bytes
date immutable raises: date_add date_add_months date_civil date_first date_from_fields date_new
float8 immutable raises: big_fdiv
  any_float flo_cbrt flo_div flo_exp flo_fmod flo_hypot flo_log flo_log10
  flo_log2 flo_mod flo_nearest flo_next flo_parse flo_pow flo_pow_int flo_round flo_sqrt flo_steps
  flo_sum flo_within int_fdiv json_as_float json_get_f json_other_to_f json_to_f str_to_f
  time_between
inet immutable raises: ip_mask ip_parse
integer immutable raises: any_incomparable ary_bad_index ary_extreme ary_store_position
  date_days_since dec_magnitude flo_exponent hash_index_size hash_probe_int hash_probe_text json_cmp
  json_other_size json_size re_before re_code re_number re_width str_casecmp str_code
  str_converted_ord str_converted_size str_count str_getbyte str_index str_offset str_rindex
  str_rindex_from time_duration_months time_month_number
integer immutable safe: hash_probe_inner json_bucket str_chars_index str_chars_rindex_from
  ary_position hash_find_int hash_find_text heap_find str_bytesize
integer stable raises: any_cmp re_origin
integer[] immutable raises: ary_lowest ary_select re_cased re_cases re_count re_ligatures re_link
  re_next_case re_run str_set_ranges
integer[] immutable safe: ary_inner_starts ary_order ary_order_pairs ary_ranks json_order
  ary_firsts hash_index_int hash_index_text re_alpha re_letter re_lower
  re_run_starts re_upper re_word
integer[] volatile raises: ary_rand
interval immutable raises: time_duration time_duration_clock time_duration_over time_duration_times
  time_span
jsonb immutable raises: json_append json_as_array json_as_hash json_compute json_container
  json_concat json_deep_merge json_deep_rename json_delete json_deleted json_diggable json_end_key
  json_get json_hash json_hash_argument json_index json_like json_list json_mismatch
  json_not_found json_of_float json_operand json_other_get json_pairs json_parse json_put_item
  json_receiver json_sift json_slice json_store json_sum json_undefined jsonb
jsonb immutable raises: json_read json_without_nil
jsonb immutable safe: json_of_buckets json_nth json_part json_whole
jsonb stable safe: as_jsonb json_of json_item_key
jsonb stable raises: any_needs_type any_sized
  any_collection any_exact_json any_json json_arithmetic json_at json_item json_put
  json_put_at time_to_json
jsonb[] immutable raises: json_clashes json_elements json_flatten json_items json_values
jsonb[] immutable safe: json_buckets json_spread
numeric immutable raises: big_pow
  any_decimal any_number dec_div dec_mod dec_parse dec_pow dec_power_of_ten
  dec_round flo_exact flo_to_d flo_to_dec flo_to_digits fmt_round json_as_decimal numeric
  time_duration_seconds
numeric[] immutable raises: time_iso8601_fields time_parse_fields time_strptime_fields
  time_unreadable time_zone_fields
plruby.int4_list1[] immutable safe: ary_groups
text immutable raises: any_class dec_to_plain errcode error_class error_message flo_exponent_to_s
  fmt_argument fmt_delimit fmt_float fmt_integer fmt_number fmt_pad fmt_text fmt_whole int_ordinal
  int_to_s json_as_text json_canonical json_checked json_compact json_float_text json_get_s
  json_join json_key json_label json_other_to_s json_pretty re_bracket re_char re_literal re_marker
  re_quote re_reject re_replace re_shorthand re_slashed re_source re_translate re_union
  str_append_path str_ascii_swapcase str_base64 str_base64_lines str_base64_url str_basename
  str_byteslice str_camelize str_capitalize str_center str_clean_path str_converted_chr str_decode64
  str_decoded str_delete str_dirname str_downcase str_escaped str_expand_path str_extname str_first
  str_fold str_from_code str_from_uri str_from_utf8 str_humanize str_indent str_inflect
  str_inflectable str_inspect str_join_path str_last str_ljust str_normalize str_parameterize
  str_percent_decode str_percent_encode str_plain_spaces str_pluralize str_range str_repeat
  str_rjust str_set_chars str_set_pattern str_singularize str_slice str_splice str_splice_range
  str_squeeze str_squish str_strict_decode64 str_strip_heredoc str_succ str_swapcase str_titleize
  str_to_ascii str_to_query str_tr str_tr_s str_tr_targets str_transliterate str_truncate
  str_truncate_words str_underscore str_unescape_html str_unicode_downcase str_unicode_fold
  str_unicode_swapcase str_unicode_titlecase str_unicode_upcase str_upcase str_url_decode64
  sym_inspect text time_fixed_zone time_named_zone time_offset_zone
text immutable safe: flo_to_s json_class json_print json_to_s re_class re_escape str_chomp str_chop
  str_delete_prefix str_delete_suffix str_escape_html str_lstrip str_rstrip str_strip
text immutable raises: bytes_as_text hstore_text json_indented json_short_floats json_spaced
  range_text str_query str_word_capitals
text immutable raises: fmt_fixed
text immutable safe: re_sub str_at str_chars_range
text stable safe: printed printed_json str_chars_slice str_join
text stable raises: any_family any_kind any_spelled row_class
  any_class_name any_inspect any_key any_text any_to_s date_iso8601 re_cut
  time_abbreviation time_directive_text time_format_offset time_iso8601 time_strftime time_to_char
  time_to_s time_zone_of_fields
text volatile raises: sql_text str_random_token
text[] immutable raises: any_texts json_deep_keys json_keys json_tokens re_words str_chars
  str_grapheme_clusters str_lines str_parse_uri str_partition str_rpartition str_split
  str_split_limit str_upto
text[] immutable safe: re_captures re_fields
  re_column re_group_pieces re_last re_located re_pieces re_run_pieces re_split
  re_trim str_words
timestamp immutable raises: time_civil
timestamp stable raises: time_wall
timestamptz stable raises: time_add time_from_fields time_from_wall time_instant
varies immutable raises: heap_items range_checked range_high range_low range_union
  any_div any_list any_mismatch any_mod any_mul any_narrowed any_neg any_pick
  any_pow any_undefined any_value any_widened any_wrong_type fail list nil_error typed
varies immutable safe: ary_common ary_except ary_part ary_pick ary_reverse ary_slice ary_sort
  ary_uniq
varies stable raises: any_add any_as any_from_json any_sub any_unrounded row_from_json row_like
  parsed range_end row_put
varies volatile raises: cursor_close
"""
NATIVE = frozenset(
    """
    any_as any_texts ary_common ary_counts ary_except ary_extreme ary_firsts ary_order ary_part
    ary_pick ary_reverse ary_sort ary_to_i ary_uniq big_pow date_add_months date_first dec_parse
    dec_to_i flo_div flo_nearest flo_pow flo_pow_int flo_round flo_sqrt flo_sum flo_to_d flo_to_i
    flo_to_s flo_within fmt_delimit fmt_fixed fmt_float fmt_integer hash_find_int hash_find_text
    hash_index_int hash_index_text heap_find heap_items int_digit_sum int_digits int_div int_mod
    int_parse int_to_s json_arithmetic json_as_int json_cmp json_compare json_compute json_container
    json_diggable json_equal json_hash json_index json_is_int json_items json_join json_keys
    json_like json_list json_nth json_of json_order json_part json_print json_read json_sift
    json_size json_slice json_spread json_sum json_to_s json_whole json_without_nil re_captures
    re_column re_fields re_group_pieces re_pieces re_run re_run_pieces re_sub str_at str_blank
    str_bytes str_byteslice str_capitalize str_chars str_codepoints str_count str_delete
    str_delete_prefix str_delete_suffix str_downcase str_ends_with str_first str_getbyte str_index
    str_join str_last str_lines str_ljust str_lstrip str_ord str_partition str_percent_encode
    str_range str_rindex_from str_rjust str_rpartition str_rstrip str_sha1 str_slice str_split
    str_split_limit str_squeeze str_squish str_strip str_to_i str_tr str_upcase str_words time_part
    time_year
    """.split()
)
"""The helpers that have a C body in ext/native/."""
_TYPES = {
    "bool": ir.BOOLEAN,
    "int": ir.INTEGER,
    "int4": ir.INTEGER,
    "int8": ir.BIGINT,
    "float8": ir.FLOAT,
    "timestamp": ir.TIMESTAMP,
    "timestamptz": ir.TIMESTAMPTZ,
}
_TYPES |= {name: name for name in (ir.BOOLEAN, ir.INTEGER, ir.BIGINT, ir.NUMERIC, ir.INTERVAL)}


class Function(NamedTuple):
    """`result` is a type, FIRST or None."""

    result: str | None
    volatility: Volatility
    raises: bool


def type_named(name: str) -> str:
    """The IR's spelling of a type that the compiler's own SQL names in short."""
    base = name.removesuffix("[]")
    return _TYPES.get(base, base if "." in base else f"pg_catalog.{base}") + name[len(base) :]


@cache
def registered(schema: str | None) -> dict[str, Function]:
    found: dict[str, Function] = {}
    listed = {"pg_catalog": _BUILT_IN, "plruby": _HELPERS}.get(schema or "", "")
    for line in listed.replace("\n ", "").strip().splitlines():
        head, _, names = line.partition(":")
        result, volatility, raises = head.split()
        type = {"varies": None, FIRST: FIRST}.get(result, type_named(result))
        level = next(each for each in VOLATILITIES if each == volatility)
        found |= dict.fromkeys(names.split(), Function(type, level, raises == "raises"))
    return found


def of(call: ir.Call) -> Function | None:
    """None for a function of the author's."""
    return registered(call.schema).get(call.name)
