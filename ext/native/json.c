/*
 * json.c
 *	  Reading JSON, and computing with its numbers.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"
#include "utils/numeric.h"

#include "native.h"

#define IS_ARRAY(json)	(JB_ROOT_IS_ARRAY(json) && !JB_ROOT_IS_SCALAR(json))

/* A part as Ruby has it, where JSON's null is nil. */
static Datum
part_datum(FunctionCallInfo fcinfo, JsonbValue *part)
{
	if (part == NULL || part->type == jbvNull)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(JsonbValueToJsonb(part));
}

static JsonbValue *
under_key(Jsonb *object, Span key, JsonbValue *part)
{
	return getKeyJsonValueFromContainer(&object->root, key.start, SPAN_SIZE(key), part);
}

NATIVE(json_read)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbValue	part;

	return JB_ROOT_IS_OBJECT(json) ? part_datum(fcinfo, under_key(json, SPAN_ARG(1), &part)) : BY_TWIN;
}

NATIVE(json_nth)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);

	if (!IS_ARRAY(json) || PG_GETARG_INT32(1) < 0)
		return BY_TWIN;
	return part_datum(fcinfo, getIthJsonbValueFromContainer(&json->root, PG_GETARG_INT32(1)));
}

NATIVE_WITH_NULLS(json_whole)
{
	Jsonb	   *json;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	json = PG_GETARG_JSONB_P(0);
	if (JB_ROOT_IS_SCALAR(json) && JBE_ISNULL(json->root.children[0]))
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(json);
}

NATIVE(json_size)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbValue	scalar;

	if (!JsonbExtractScalar(&json->root, &scalar))
		PG_RETURN_INT32(JB_ROOT_COUNT(json));
	if (scalar.type != jbvString)
		return BY_TWIN;
	PG_RETURN_INT32(span_characters((Span) {scalar.val.string.val, scalar.val.string.val + scalar.val.string.len}));
}

static Datum
elements_of(FunctionCallInfo fcinfo)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	int			count = JB_ROOT_COUNT(json);
	int			first = 1;
	Datum	   *values;
	bool	   *nulls;

	if (!IS_ARRAY(json))
		return BY_TWIN;
	values = palloc(count * sizeof(Datum));
	nulls = palloc(count * sizeof(bool));
	for (int i = 0; i < count; i++)
	{
		JsonbValue *part = getIthJsonbValueFromContainer(&json->root, i);

		CHECK_FOR_INTERRUPTS();
		nulls[i] = part->type == jbvNull;
		values[i] = nulls[i] ? 0 : JsonbPGetDatum(JsonbValueToJsonb(part));
	}
	PG_RETURN_ARRAYTYPE_P(construct_md_array(values, nulls, 1, &count, &first, JSONBOID, -1, false, TYPALIGN_INT));
}

NATIVE(json_items)
{
	return elements_of(fcinfo);
}

NATIVE(json_spread)
{
	return elements_of(fcinfo);
}

static Datum
pairs_of(Jsonb *object)
{
	JsonbIterator *members = JsonbIteratorInit(&object->root);
	JsonbParseState *state = NULL;
	JsonbIteratorToken token;
	JsonbValue	part;

	pushJsonbValue(&state, WJB_BEGIN_ARRAY, NULL);
	while ((token = JsonbIteratorNext(&members, &part, true)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY)
			pushJsonbValue(&state, WJB_BEGIN_ARRAY, NULL);
		if (token == WJB_KEY || token == WJB_VALUE)
			pushJsonbValue(&state, WJB_ELEM, &part);
		if (token == WJB_VALUE)
			pushJsonbValue(&state, WJB_END_ARRAY, NULL);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_ARRAY, NULL)));
}

NATIVE(json_list)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);

	return IS_ARRAY(json) ? JsonbPGetDatum(json) : JB_ROOT_IS_OBJECT(json) ? pairs_of(json) : BY_TWIN;
}

NATIVE(json_container)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);

	return JB_ROOT_IS_SCALAR(json) ? BY_TWIN : JsonbPGetDatum(json);
}

NATIVE(json_diggable)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);

	return JB_ROOT_IS_SCALAR(json) ? BY_TWIN : JsonbPGetDatum(json);
}

static bool
is_string(Jsonb *json, Span *string)
{
	JsonbValue	scalar;

	if (!JsonbExtractScalar(&json->root, &scalar) || scalar.type != jbvString)
		return false;
	*string = (Span) {scalar.val.string.val, scalar.val.string.val + scalar.val.string.len};
	return true;
}

NATIVE(json_index)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbValue	part;
	Span		key;

	if (!JB_ROOT_IS_OBJECT(json) || !is_string(PG_GETARG_JSONB_P(1), &key))
		return BY_TWIN;
	if (under_key(json, key, &part) == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(JsonbValueToJsonb(&part));
}

NATIVE(json_hash)
{
	JsonbParseState *state = NULL;
	Items		keys;
	Items		values;
	const char *nothing = "";

	if (!items_spread_of(PG_GETARG_DATUM(0), &keys) || !items_spread_of(PG_GETARG_DATUM(1), &values) ||
		keys.count != values.count)
		return BY_TWIN;
	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < keys.count; i++)
	{
		Span		key = item_is_null(&keys, i) ? (Span) {nothing, nothing} : span_of(keys.values[i]);
		JsonbValue	name = {.type = jbvString,.val.string = {SPAN_SIZE(key), (char *) key.start}};
		JsonbValue	part = {.type = jbvNull};

		CHECK_FOR_INTERRUPTS();
		if (!item_is_null(&values, i))
			JsonbToJsonbValue(DatumGetJsonbP(values.values[i]), &part);
		pushJsonbValue(&state, WJB_KEY, &name);
		pushJsonbValue(&state, WJB_VALUE, &part);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

/* An object, from pairs whose keys are strings. */
NATIVE(json_like)
{
	JsonbParseState *state = NULL;
	Items		pairs;

	if (!JB_ROOT_IS_OBJECT(PG_GETARG_JSONB_P(0)) || !items_spread_of(PG_GETARG_DATUM(1), &pairs))
		return BY_TWIN;
	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < pairs.count; i++)
	{
		Jsonb	   *pair = item_is_null(&pairs, i) ? NULL : DatumGetJsonbP(pairs.values[i]);
		JsonbValue *key;

		CHECK_FOR_INTERRUPTS();
		if (pair == NULL || !IS_ARRAY(pair) || JB_ROOT_COUNT(pair) != 2 ||
			(key = getIthJsonbValueFromContainer(&pair->root, 0))->type != jbvString)
			return BY_TWIN;
		pushJsonbValue(&state, WJB_KEY, key);
		pushJsonbValue(&state, WJB_VALUE, getIthJsonbValueFromContainer(&pair->root, 1));
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

NATIVE(json_slice)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbParseState *state = NULL;
	Items		keys;

	if (!JB_ROOT_IS_OBJECT(json) || !items_spread_of(PG_GETARG_DATUM(1), &keys))
		return BY_TWIN;
	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < keys.count; i++)
	{
		Span		key = item_is_null(&keys, i) ? (Span) {0} : span_of(keys.values[i]);
		JsonbValue	name = {.type = jbvString,.val.string = {SPAN_SIZE(key), (char *) key.start}};
		JsonbValue	part;

		CHECK_FOR_INTERRUPTS();
		if (key.start == NULL || under_key(json, key, &part) == NULL)
			continue;
		pushJsonbValue(&state, WJB_KEY, &name);
		pushJsonbValue(&state, WJB_VALUE, &part);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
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
		if (is_string(DatumGetJsonbP(items.values[i]), &string))
			appendBinaryStringInfo(&result, string.start, SPAN_SIZE(string));
		else if (is_whole(items.values[i], &number))
			appendStringInfoString(&result, DatumGetCString(DirectFunctionCall1(numeric_out, number)));
		else
			return BY_TWIN;
	}
	return text_finish(&result);
}

NATIVE(json_cmp)
{
	Datum		left = 0;
	Datum		right = 0;

	is_whole(PG_GETARG_DATUM(0), &left);
	is_whole(PG_GETARG_DATUM(1), &right);
	return left != 0 && right != 0 ? DirectFunctionCall2(numeric_cmp, left, right) : BY_TWIN;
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
