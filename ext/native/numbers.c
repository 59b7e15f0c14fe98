/*
 * numbers.c
 *	  Reading and printing numbers.
 */
#include "postgres.h"

#include <math.h>

#include "common/shortest_dec.h"
#include "utils/builtins.h"

#include "native.h"

#define MOST_DIGITS 18
#define WIDEST		1000

/* Read a sign and up to 18 digits.  Gives where they end, or NULL if there is no digit. */
static const char *
read_decimal(Span rest, int64 *value)
{
	bool		negative = rest.start < rest.end && *rest.start == '-';
	const char *first = rest.start + negative;
	const char *at = first;

	for (*value = 0; at < rest.end && at - first < MOST_DIGITS && *at >= '0' && *at <= '9'; at++)
		*value = *value * 10 + (*at - '0');
	if (negative)
		*value = -*value;
	return at > first ? at : NULL;
}

/* String#to_i.  False where it takes more than a sign and a few digits. */
static bool
read_leading(Span whole, int64 *value)
{
	const char *end = read_decimal(whole, value);

	/* More digits, an underscore or the prefix "0d" would go on, and a sign or a space start. */
	if (end != NULL)
		return end == whole.end || strchr("0123456789_dD", *end) == NULL;
	return whole.start == whole.end || strchr("+- \t\n\v\f\r", *whole.start) == NULL;
}

NATIVE(str_to_i)
{
	int64		value;

	return read_leading(SPAN_ARG(0), &value) ? Int64GetDatum(value) : BY_TWIN;
}

NATIVE(ary_to_i)
{
	Items		items;
	int64	   *values;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	values = palloc(items.count * sizeof(int64));
	for (int i = 0; i < items.count; i++)
		if (item_is_null(&items, i) || !read_leading(span_of(items.values[i]), &values[i]))
			return BY_TWIN;
	return bigints_datum(values, items.count);
}

NATIVE(int_parse)
{
	Span		whole = SPAN_ARG(0);
	int64		base = PG_GETARG_INT64(1);
	int64		value;

	if ((base != 0 && base != 10) || read_decimal(whole, &value) != whole.end ||
		(base == 0 && whole.start[*whole.start == '-'] == '0' && value != 0))
		return BY_TWIN;
	PG_RETURN_INT64(value);
}

/* Digits, with a sign and a fraction at most. */
NATIVE(dec_parse)
{
	Span		whole = SPAN_ARG(0);
	int64		ignored;
	const char *end = read_decimal(whole, &ignored);

	if (end != NULL && end + 1 < whole.end && end[0] == '.' && end[1] != '-')
		end = read_decimal((Span) {end + 1, whole.end}, &ignored);
	if (end != whole.end)
		return BY_TWIN;
	return DirectFunctionCall3(numeric_in, CStringGetDatum(pnstrdup(whole.start, SPAN_SIZE(whole))),
							   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}

/* The digits of a number without its sign, at the end of a buffer of 64 bytes. */
static Span
digits_of(int64 value, int base, char *end)
{
	uint64		rest = value < 0 ? -(uint64) value : (uint64) value;
	char	   *at = end;

	do
		*--at = "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base];
	while ((rest /= base) > 0);
	return (Span) {at, end};
}

static bool
has_flag(Span flags, char flag)
{
	return memchr(flags.start, flag, SPAN_SIZE(flags)) != NULL;
}

/* As plruby.fmt_number. */
static Datum
laid_out(bool negative, Span digits, Span flags, int width)
{
	const char *sign = negative ? "-" : has_flag(flags, '+') ? "+" : has_flag(flags, ' ') ? " " : "";
	int			spare = abs(width) - SPAN_SIZE(digits) - (int) strlen(sign);
	bool		after = width < 0 || has_flag(flags, '-');
	bool		zeros = !after && has_flag(flags, '0');
	StringInfoData result;

	text_begin(&result);
	if (!after && !zeros)
		appendStringInfoSpaces(&result, spare);
	appendStringInfoString(&result, sign);
	for (int i = 0; zeros && i < spare; i++)
		appendStringInfoChar(&result, '0');
	appendBinaryStringInfo(&result, digits.start, SPAN_SIZE(digits));
	if (after)
		appendStringInfoSpaces(&result, spare);
	return text_finish(&result);
}

static const Span no_flags = {"", ""};

NATIVE(int_to_s)
{
	int64		value = PG_GETARG_INT64(0);
	int64		base = PG_GETARG_INT64(1);
	char		buffer[64];

	if (base < 2 || base > 36)
		return BY_TWIN;
	return laid_out(value < 0, digits_of(value, (int) base, buffer + sizeof(buffer)), no_flags, 0);
}

NATIVE(int_digits)
{
	int64		rest = PG_GETARG_INT64(0);
	int64		base = PG_GETARG_INT64(1);
	int64		digits[64];
	int			count = 0;

	if (base < 2 || rest < 0)
		return BY_TWIN;
	do
		digits[count++] = rest % base;
	while ((rest /= base) > 0);
	return bigints_datum(digits, count);
}

NATIVE(int_digit_sum)
{
	int64		total = 0;
	int64		base = PG_GETARG_INT64(1);

	if (base < 2 || PG_GETARG_INT64(0) < 0)
		return BY_TWIN;
	for (int64 rest = PG_GETARG_INT64(0); rest > 0; rest /= base)
		total += rest % base;
	PG_RETURN_INT64(total);
}

NATIVE(fmt_integer)
{
	int64		value = PG_GETARG_INT64(0);
	Span		directive = SPAN_ARG(1);
	Span		flags = SPAN_ARG(2);
	int64		width = PG_GETARG_INT64(3);
	int			base = span_is(directive, "d") ? 10 : span_is(directive, "x") ? 16 :
		span_is(directive, "o") ? 8 : span_is(directive, "b") ? 2 : 0;
	char		buffer[64];

	if (base == 0 || (base != 10 && (value < 0 || has_flag(flags, '#'))) ||
		PG_GETARG_INT64(4) >= 0 || width > WIDEST || width < -WIDEST)
		return BY_TWIN;
	return laid_out(value < 0, digits_of(value, base, buffer + sizeof(buffer)), flags, (int) width);
}

/* %f of a number that is nowhere near a tie: the first case of plruby.fmt_round. */
static Datum
fixed(FunctionCallInfo fcinfo, Span flags, int64 width, int64 places)
{
	double		value = PG_GETARG_FLOAT8(0);
	double		size = fabs(value);
	double		scaled;
	char		buffer[64];
	char	   *at = buffer + sizeof(buffer);
	int64		rest;

	if (places < 0 || places > 12 || !(size < 1e12) || (size < 1e-290 && size > 0) ||
		width > WIDEST || width < -WIDEST || has_flag(flags, '#'))
		return BY_TWIN;
	scaled = size * pow(10, (double) places);
	if (!(fabs(scaled - trunc(scaled) - 0.5) * 1e13 > scaled))
		return BY_TWIN;
	rest = (int64) rint(scaled);
	for (int place = 0; place <= places || rest > 0; place++, rest /= 10)
	{
		if (place == places && places > 0)
			*--at = '.';
		*--at = (char) ('0' + rest % 10);
	}
	return laid_out(signbit(value), (Span) {at, buffer + sizeof(buffer)}, flags, (int) width);
}

NATIVE(fmt_float)
{
	return span_is(SPAN_ARG(1), "f") ? fixed(fcinfo, SPAN_ARG(2), PG_GETARG_INT64(3), PG_GETARG_INT64(4)) : BY_TWIN;
}

NATIVE(fmt_fixed)
{
	return fixed(fcinfo, no_flags, 0, PG_GETARG_INT64(1));
}

NATIVE(fmt_delimit)
{
	Span		number = SPAN_ARG(0);
	Span		delimiter = SPAN_ARG(1);
	Span		separator = SPAN_ARG(2);
	const char *first = number.start + (number.start < number.end && *number.start == '-');
	const char *point = number.end;
	StringInfoData result;

	for (const char *at = first; at < number.end; at++)
		if (*at == '.' && point == number.end && at + 1 < number.end)
			point = at;
		else if (*at < '0' || *at > '9')
			return BY_TWIN;
	text_begin(&result);
	for (const char *at = number.start; at < number.end; at++)
	{
		if (at > first && at < point && (point - at) % 3 == 0)
			appendBinaryStringInfo(&result, delimiter.start, SPAN_SIZE(delimiter));
		if (at == point)
			appendBinaryStringInfo(&result, separator.start, SPAN_SIZE(separator));
		else
			appendStringInfoChar(&result, *at);
	}
	return text_finish(&result);
}

/* Float#to_s, or NULL for zero and where it has an exponent. */
char *
plain_float_text(double value)
{
	char	   *buffer = palloc(DOUBLE_SHORTEST_DECIMAL_LEN + 2);

	if (!(fabs(value) >= 1e-4 && fabs(value) < 1e15))
		return NULL;
	double_to_shortest_decimal_buf(value, buffer);
	if (value == trunc(value))
		strcat(buffer, ".0");
	return buffer;
}

NATIVE(flo_to_s)
{
	char	   *printed = plain_float_text(PG_GETARG_FLOAT8(0));

	return printed ? CStringGetTextDatum(printed) : BY_TWIN;
}

NATIVE(flo_sum)
{
	Items		items;
	double		total = 0;
	double		lost = 0;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	for (int i = 0; i < items.count; i++)
	{
		double		item = item_is_null(&items, i) ? NAN : DatumGetFloat8(items.values[i]);
		double		sum = total + item;

		lost += fabs(total) >= fabs(item) ? total - sum + item : item - sum + total;
		total = sum;
	}
	return isfinite(total + lost) ? Float8GetDatum(total + lost) : BY_TWIN;
}

/* Dividing by 0 raises, and by -1 may. */
/* Whether dividing by it can overflow. */
static bool
is_minus_one(int64 divisor)
{
	if (divisor == 0)
		ereport(ERROR, errcode(ERRCODE_DIVISION_BY_ZERO), errmsg("division by zero"));
	return divisor == -1;
}

NATIVE(int_div)
{
	int64		a = PG_GETARG_INT64(0);
	int64		b = PG_GETARG_INT64(1);

	return is_minus_one(b) ? BY_TWIN : Int64GetDatum(a / b - ((a ^ b) < 0 && a % b != 0));
}

NATIVE(int_mod)
{
	int64		b = PG_GETARG_INT64(1);
	int64		rest = is_minus_one(b) ? 0 : PG_GETARG_INT64(0) % b;

	PG_RETURN_INT64(rest != 0 && (rest ^ b) < 0 ? rest + b : rest);
}
