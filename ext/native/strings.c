/*
 * strings.c
 *	  Cutting, splitting, joining and padding.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "native.h"

static Span
stripped(Span span, bool left, bool right)
{
	while (left && span.start < span.end && is_ruby_space(*span.start))
		span.start++;
	while (right && span.start < span.end && is_ruby_space(span.end[-1]))
		span.end--;
	return span;
}

NATIVE(str_strip)
{
	return span_datum(stripped(SPAN_ARG(0), true, true));
}

NATIVE(str_lstrip)
{
	return span_datum(stripped(SPAN_ARG(0), true, false));
}

NATIVE(str_rstrip)
{
	return span_datum(stripped(SPAN_ARG(0), false, true));
}

static bool
is_unicode_space(int code)
{
	if (code < 0x85)
		return is_ruby_space(code);
	return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
		code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

NATIVE(str_squish)
{
	Span		whole = SPAN_ARG(0);
	char	   *result = palloc(VARHDRSZ + SPAN_SIZE(whole));
	char	   *out = result + VARHDRSZ;
	bool		gap = false;

	for (const char *at = whole.start; at < whole.end;)
	{
		const char *from = at;

		if (is_unicode_space(next_code(&at)))
		{
			gap = out > result + VARHDRSZ;
			continue;
		}
		if (gap)
			*out++ = ' ';
		gap = false;
		while (from < at)
			*out++ = *from++;
	}
	SET_VARSIZE(result, out - result);
	PG_RETURN_POINTER(result);
}

NATIVE_WITH_NULLS(str_blank)
{
	Span		whole;

	if (PG_ARGISNULL(0))
		PG_RETURN_BOOL(true);
	whole = SPAN_ARG(0);
	while (whole.start < whole.end)
		if (!is_unicode_space(next_code(&whole.start)))
			PG_RETURN_BOOL(false);
	PG_RETURN_BOOL(true);
}

static bool
has_at(Span whole, Span part, bool at_end)
{
	return SPAN_SIZE(part) <= SPAN_SIZE(whole) &&
		memcmp(at_end ? whole.end - SPAN_SIZE(part) : whole.start, part.start, SPAN_SIZE(part)) == 0;
}

NATIVE(str_ends_with)
{
	PG_RETURN_BOOL(has_at(SPAN_ARG(0), SPAN_ARG(1), true));
}

NATIVE(str_delete_prefix)
{
	Span		whole = SPAN_ARG(0);
	Span		part = SPAN_ARG(1);

	whole.start += has_at(whole, part, false) ? SPAN_SIZE(part) : 0;
	return span_datum(whole);
}

NATIVE(str_delete_suffix)
{
	Span		whole = SPAN_ARG(0);
	Span		part = SPAN_ARG(1);

	whole.end -= has_at(whole, part, true) ? SPAN_SIZE(part) : 0;
	return span_datum(whole);
}

static Span
first_characters(Span whole, int64 count)
{
	const char *end = span_skip(whole, count);

	return (Span) {whole.start, end ? end : whole.end};
}

NATIVE(str_at)
{
	Span		rest = SPAN_ARG(0);

	rest.start = span_skip(rest, PG_GETARG_INT64(1));
	if (rest.start == NULL || rest.start == rest.end)
		PG_RETURN_NULL();
	return span_datum(first_characters(rest, 1));
}

NATIVE(str_slice)
{
	Span		rest = SPAN_ARG(0);

	rest.start = span_skip(rest, PG_GETARG_INT64(1));
	if (rest.start == NULL || PG_GETARG_INT64(2) < 0)
		PG_RETURN_NULL();
	return span_datum(first_characters(rest, PG_GETARG_INT64(2)));
}

NATIVE_IF(str_range, !PG_ARGISNULL(0) && !PG_ARGISNULL(3))
{
	Span		whole = SPAN_ARG(0);
	Span		part = {span_skip(whole, PG_ARGISNULL(1) ? 0 : PG_GETARG_INT64(1)), whole.end};

	if (part.start == NULL)
		PG_RETURN_NULL();
	if (!PG_ARGISNULL(2))
	{
		int64		high = PG_GETARG_INT64(2);
		const char *end = span_skip(whole, high);

		if (end == NULL)
			part.end = high < 0 ? part.start : whole.end;
		else
			part.end = first_characters((Span) {end, whole.end}, !PG_GETARG_BOOL(3)).end;
	}
	part.end = Max(part.start, part.end);
	return span_datum(part);
}

NATIVE(str_first)
{
	return PG_GETARG_INT64(1) < 0 ? BY_TWIN : span_datum(first_characters(SPAN_ARG(0), PG_GETARG_INT64(1)));
}

NATIVE(str_last)
{
	Span		whole = SPAN_ARG(0);
	int64		count = PG_GETARG_INT64(1);
	const char *start;

	if (count < 0)
		return BY_TWIN;
	start = count == 0 ? whole.end : span_skip(whole, -count);
	return span_datum((Span) {start ? start : whole.start, whole.end});
}

NATIVE(str_index)
{
	Span		whole = SPAN_ARG(0);
	const char *from = span_skip(whole, PG_GETARG_INT64(2));

	if (from == NULL || (whole.end = span_find((Span) {from, whole.end}, SPAN_ARG(1))) == NULL)
		PG_RETURN_NULL();
	PG_RETURN_INT32(span_characters(whole));
}

/* Where the last occurrence starts, of those that start at `latest` or before. */
static const char *
find_last(Span whole, Span part, const char *latest)
{
	for (int64 at = Min(latest - whole.start, SPAN_SIZE(whole) - SPAN_SIZE(part)); at >= 0; at--)
	{
		CHECK_FOR_INTERRUPTS();
		if (memcmp(whole.start + at, part.start, SPAN_SIZE(part)) == 0)
			return whole.start + at;
	}
	return NULL;
}

NATIVE(str_rindex_from)
{
	Span		whole = SPAN_ARG(0);
	const char *latest = span_skip(whole, PG_GETARG_INT64(2));

	if (latest == NULL && PG_GETARG_INT64(2) < 0)
		PG_RETURN_NULL();
	if ((whole.end = find_last(whole, SPAN_ARG(1), latest ? latest : whole.end)) == NULL)
		PG_RETURN_NULL();
	PG_RETURN_INT32(span_characters(whole));
}

static Datum
partitioned(Span whole, const char *start, const char *end)
{
	Spans		parts = {0};

	spans_add(&parts, whole.start, start);
	spans_add(&parts, start, end);
	spans_add(&parts, end, whole.end);
	return spans_datum(&parts);
}

NATIVE(str_partition)
{
	Span		whole = SPAN_ARG(0);
	Span		part = SPAN_ARG(1);
	const char *at = span_find(whole, part);

	return at ? partitioned(whole, at, at + SPAN_SIZE(part)) : partitioned(whole, whole.end, whole.end);
}

NATIVE(str_rpartition)
{
	Span		whole = SPAN_ARG(0);
	Span		part = SPAN_ARG(1);
	const char *at = find_last(whole, part, whole.end);

	return at ? partitioned(whole, at, at + SPAN_SIZE(part)) : partitioned(whole, whole.start, whole.start);
}

NATIVE(str_getbyte)
{
	Span		whole = SPAN_ARG(0);
	int64		index = PG_GETARG_INT64(1);

	if (index >= SPAN_SIZE(whole) || index < -SPAN_SIZE(whole))
		PG_RETURN_NULL();
	PG_RETURN_INT32((unsigned char) (index < 0 ? whole.end : whole.start)[index]);
}

NATIVE(str_ord)
{
	Span		whole = SPAN_ARG(0);

	return whole.start == whole.end ? BY_TWIN : Int64GetDatum(next_code(&whole.start));
}

static Datum
padded(FunctionCallInfo fcinfo, bool on_the_left)
{
	Span		whole = SPAN_ARG(0);
	Span		pad = SPAN_ARG(2);
	int64		width = PG_GETARG_INT64(1);
	const char *at = pad.start;
	StringInfoData result;

	if (pad.start == pad.end || width > 1000000)
		return BY_TWIN;
	text_begin(&result);
	if (!on_the_left)
		appendBinaryStringInfo(&result, whole.start, SPAN_SIZE(whole));
	for (int64 size = span_characters(whole); size < width; size++)
	{
		const char *from = at = at == pad.end ? pad.start : at;

		next_code(&at);
		appendBinaryStringInfo(&result, from, (int) (at - from));
	}
	if (on_the_left)
		appendBinaryStringInfo(&result, whole.start, SPAN_SIZE(whole));
	return text_finish(&result);
}

NATIVE(str_rjust)
{
	return padded(fcinfo, true);
}

NATIVE(str_ljust)
{
	return padded(fcinfo, false);
}

static Datum
characters(Span whole)
{
	Spans		parts = {0};

	while (whole.start < whole.end)
	{
		const char *from = whole.start;

		next_code(&whole.start);
		spans_add(&parts, from, whole.start);
	}
	return spans_datum(&parts);
}

NATIVE(str_chars)
{
	return characters(SPAN_ARG(0));
}

static Datum
words(Span rest)
{
	Spans		parts = {0};

	for (rest = stripped(rest, true, false); rest.start < rest.end; rest = stripped(rest, true, false))
	{
		const char *from = rest.start;

		while (rest.start < rest.end && !is_ruby_space(*rest.start))
			rest.start++;
		spans_add(&parts, from, rest.start);
	}
	return spans_datum(&parts);
}

NATIVE(str_words)
{
	return words(SPAN_ARG(0));
}

static Datum
split(FunctionCallInfo fcinfo, int64 most)
{
	Span		rest = SPAN_ARG(0);
	Span		separator = SPAN_ARG(1);
	Spans		parts = {0};
	const char *found;

	if (separator.start == separator.end)
		return most == 0 ? characters(rest) : BY_TWIN;
	if (span_is(separator, " "))
		return most == 0 ? words(rest) : BY_TWIN;
	if (most != (int32) most)
		return BY_TWIN;
	if (rest.start == rest.end)
		return spans_datum(&parts);
	while (parts.count + 1 != most && (found = span_find(rest, separator)) != NULL)
	{
		spans_add(&parts, rest.start, found);
		rest.start = found + SPAN_SIZE(separator);
	}
	spans_add(&parts, rest.start, rest.end);
	while (most == 0 && parts.count > 0 && SPAN_SIZE(parts.items[parts.count - 1]) == 0)
		parts.count--;
	return spans_datum(&parts);
}

NATIVE_IF(str_split, !PG_ARGISNULL(0))
{
	return PG_ARGISNULL(1) ? words(SPAN_ARG(0)) : split(fcinfo, 0);
}

NATIVE(str_split_limit)
{
	return split(fcinfo, PG_GETARG_INT64(2));
}

NATIVE(str_byteslice)
{
	Span		whole = SPAN_ARG(0);
	int64		start = PG_GETARG_INT64(1);
	int64		count = PG_GETARG_INT64(2);
	Span		part;

	if (start < 0 || start >= SPAN_SIZE(whole) || count < 0)
		return BY_TWIN;
	part.start = whole.start + start;
	part.end = part.start + Min(count, whole.end - part.start);
	if (is_inside_character(*part.start) || (part.end < whole.end && is_inside_character(*part.end)))
		return BY_TWIN;
	return span_datum(part);
}

NATIVE(str_lines)
{
	Span		rest = SPAN_ARG(0);
	Span		separator = SPAN_ARG(1);
	bool		chomps = PG_GETARG_BOOL(2);
	Spans		lines = {0};
	const char *found;

	if (!span_is(separator, "\n"))
		return BY_TWIN;
	while ((found = span_find(rest, separator)) != NULL)
	{
		spans_add(&lines, rest.start, !chomps ? found + 1 : found - (found > rest.start && found[-1] == '\r'));
		rest.start = found + 1;
	}
	if (rest.start < rest.end)
		spans_add(&lines, rest.start, rest.end);
	return spans_datum(&lines);
}

NATIVE(str_join)
{
	Span		separator = SPAN_ARG(1);
	Items		items;
	StringInfoData result;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	text_begin(&result);
	for (int i = 0; i < items.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (i > 0)
			appendBinaryStringInfo(&result, separator.start, SPAN_SIZE(separator));
		if (!item_is_null(&items, i))
		{
			Span		item = span_of(items.values[i]);

			appendBinaryStringInfo(&result, item.start, SPAN_SIZE(item));
		}
	}
	return text_finish(&result);
}
