/*
 * json_scalars.c
 *	  Computing with JSON's numbers, and joining its scalars.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"
#include "utils/numeric.h"

#include "native.h"

bool
json_is_string(Jsonb *json, Span *string)
{
	JsonbValue	scalar;

	if (!JsonbExtractScalar(&json->root, &scalar) || scalar.type != jbvString)
		return false;
	*string = (Span) {scalar.val.string.val, scalar.val.string.val + scalar.val.string.len};
	return true;
}

/* Whether it is an Integer to Ruby.  Any number goes to *number, as a numeric. */
static bool
is_whole(Datum json, Datum *number)
{
	JsonbValue	scalar;

	if (!JsonbExtractScalar(&DatumGetJsonbP(json)->root, &scalar) || scalar.type != jbvNumeric)
		return false;
	*number = NumericGetDatum(scalar.val.numeric);
	return DatumGetInt32(DirectFunctionCall1(numeric_scale, *number)) == 0;
}

static Datum
number_datum(Datum number)
{
	JsonbValue	scalar = {.type = jbvNumeric,.val.numeric = DatumGetNumeric(number)};

	return JsonbPGetDatum(JsonbValueToJsonb(&scalar));
}

/* The server's own looks the type up at each call, and prints a number to read it back. */
NATIVE(json_of)
{
	JsonbValue	scalar = {.type = jbvString};
	Span		string;

	switch (get_fn_expr_argtype(fcinfo->flinfo, 0))
	{
		case INT4OID:
			return number_datum(NumericGetDatum(int64_to_numeric(PG_GETARG_INT32(0))));
		case INT8OID:
			return number_datum(NumericGetDatum(int64_to_numeric(PG_GETARG_INT64(0))));
		case TEXTOID:
			string = SPAN_ARG(0);
			scalar.val.string.val = (char *) string.start;
			scalar.val.string.len = SPAN_SIZE(string);
			return SPAN_SIZE(string) > (int) JENTRY_OFFLENMASK ? BY_TWIN : JsonbPGetDatum(JsonbValueToJsonb(&scalar));
		default:
			return BY_TWIN;
	}
}

NATIVE_WITH_NULLS(json_is_int)
{
	Datum		number;

	PG_RETURN_BOOL(!PG_ARGISNULL(0) && is_whole(PG_GETARG_DATUM(0), &number));
}

NATIVE_WITH_NULLS(json_as_int)
{
	Datum		number;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	return is_whole(PG_GETARG_DATUM(0), &number) ? DirectFunctionCall1(numeric_int8, number) : BY_TWIN;
}

NATIVE(json_sum)
{
	Datum		total;
	Datum		number;
	Items		items;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items) || !is_whole(PG_GETARG_DATUM(1), &total))
		return BY_TWIN;
	for (int i = 0; i < items.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (item_is_null(&items, i) || !is_whole(items.values[i], &number))
			return BY_TWIN;
		total = DirectFunctionCall2(numeric_add, total, number);
	}
	return number_datum(total);
}

NATIVE(json_join)
{
	Span		separator = SPAN_ARG(1);
	StringInfoData result;
	Items		items;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	text_begin(&result);
	for (int i = 0; i < items.count; i++)
	{
		Span		string;
		Datum		number;

		CHECK_FOR_INTERRUPTS();
		if (i > 0)
			appendBinaryStringInfo(&result, separator.start, SPAN_SIZE(separator));
		if (item_is_null(&items, i))
			continue;
		if (json_is_string(DatumGetJsonbP(items.values[i]), &string))
			appendBinaryStringInfo(&result, string.start, SPAN_SIZE(string));
		else if (is_whole(items.values[i], &number))
			appendStringInfoString(&result, DatumGetCString(DirectFunctionCall1(numeric_out, number)));
		else
			return BY_TWIN;
	}
	return text_finish(&result);
}

static Datum
divided(FunctionCallInfo fcinfo, Datum left, char sign, Datum right)
{
	int64		a = DatumGetInt64(DirectFunctionCall1(numeric_int8, left));
	int64		b = DatumGetInt64(DirectFunctionCall1(numeric_int8, right));

	return a < 0 || b <= 0 ? BY_TWIN : number_datum(NumericGetDatum(int64_to_numeric(sign == '/' ? a / b : a % b)));
}

/* The sum, the difference or the product of two numbers, or a division of Integers. */
static Datum
computed(FunctionCallInfo fcinfo)
{
	Span		name = SPAN_ARG(1);
	char		sign = SPAN_SIZE(name) == 1 && strchr("+-*", *name.start) ? *name.start : '\0';
	Datum		left = 0;
	Datum		right = 0;
	bool		left_whole = is_whole(PG_GETARG_DATUM(0), &left);
	bool		right_whole = is_whole(PG_GETARG_DATUM(2), &right);
	double		a;
	double		b;
	char	   *printed;

	if (SPAN_SIZE(name) == 1 && (*name.start == '/' || *name.start == '%') && left_whole && right_whole)
		return divided(fcinfo, left, *name.start, right);
	if (sign == '\0' || left == 0 || right == 0)
		return BY_TWIN;
	if (left_whole && right_whole)
		return number_datum(DirectFunctionCall2(sign == '+' ? numeric_add : sign == '-' ? numeric_sub : numeric_mul,
												left, right));
	a = DatumGetFloat8(DirectFunctionCall1(numeric_float8, left));
	b = DatumGetFloat8(DirectFunctionCall1(numeric_float8, right));
	printed = plain_float_text(sign == '+' ? a + b : sign == '-' ? a - b : a * b);
	if (printed == NULL)
		return BY_TWIN;
	return number_datum(DirectFunctionCall3(numeric_in, CStringGetDatum(printed), ObjectIdGetDatum(InvalidOid),
											Int32GetDatum(-1)));
}

NATIVE(json_compute)
{
	return computed(fcinfo);
}

NATIVE(json_arithmetic)
{
	return computed(fcinfo);
}
