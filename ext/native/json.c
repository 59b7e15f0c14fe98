/*
 * json.c
 *	  Reading and building JSON's arrays and objects.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/jsonb.h"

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

static Datum
nth(FunctionCallInfo fcinfo)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);

	if (!IS_ARRAY(json) || PG_GETARG_INT32(1) < 0)
		return BY_TWIN;
	return part_datum(fcinfo, getIthJsonbValueFromContainer(&json->root, PG_GETARG_INT32(1)));
}

NATIVE(json_nth)
{
	return nth(fcinfo);
}

NATIVE(json_part)
{
	return nth(fcinfo);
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
	Span		string;

	if (!JB_ROOT_IS_SCALAR(json))
		PG_RETURN_INT32(JB_ROOT_COUNT(json));
	return json_is_string(json, &string) ? Int32GetDatum(span_characters(string)) : BY_TWIN;
}

static Datum
elements_of(FunctionCallInfo fcinfo, Jsonb *json)
{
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

NATIVE(json_items)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);

	return elements_of(fcinfo, JB_ROOT_IS_OBJECT(json) ? DatumGetJsonbP(pairs_of(json)) : json);
}

NATIVE(json_spread)
{
	return elements_of(fcinfo, PG_GETARG_JSONB_P(0));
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

NATIVE_WITH_NULLS(json_diggable)
{
	JsonbValue	empty = {.type = jbvObject};
	Jsonb	   *json = PG_ARGISNULL(0) ? JsonbValueToJsonb(&empty) : PG_GETARG_JSONB_P(0);

	return JB_ROOT_IS_SCALAR(json) ? BY_TWIN : JsonbPGetDatum(json);
}

NATIVE(json_index)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbValue	part;
	Span		key;

	if (!JB_ROOT_IS_OBJECT(json) || !json_is_string(PG_GETARG_JSONB_P(1), &key))
		return BY_TWIN;
	if (under_key(json, key, &part) == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(JsonbValueToJsonb(&part));
}

static void
push_key(JsonbParseState **state, Span key)
{
	JsonbValue	name = {.type = jbvString,.val.string = {SPAN_SIZE(key), (char *) key.start}};

	pushJsonbValue(state, WJB_KEY, &name);
}

/* An item of a jsonb[], where nil is JSON's null. */
static void
push_item(JsonbParseState **state, JsonbIteratorToken token, const Items *items, int index)
{
	JsonbValue	part = {.type = jbvNull};

	if (!item_is_null(items, index))
		JsonbToJsonbValue(DatumGetJsonbP(items->values[index]), &part);
	pushJsonbValue(state, token, &part);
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
		CHECK_FOR_INTERRUPTS();
		push_key(&state, item_is_null(&keys, i) ? (Span) {nothing, nothing} : span_of(keys.values[i]));
		push_item(&state, WJB_VALUE, &values, i);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

static Datum
array_from(const Items *items)
{
	JsonbParseState *state = NULL;

	pushJsonbValue(&state, WJB_BEGIN_ARRAY, NULL);
	for (int i = 0; i < items->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		push_item(&state, WJB_ELEM, items, i);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_ARRAY, NULL)));
}

/* An array, or an object from pairs whose keys are strings. */
NATIVE(json_like)
{
	Jsonb	   *model = PG_GETARG_JSONB_P(0);
	JsonbParseState *state = NULL;
	Items		pairs;

	if (!items_spread_of(PG_GETARG_DATUM(1), &pairs))
		return BY_TWIN;
	if (IS_ARRAY(model))
		return array_from(&pairs);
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
		JsonbValue	part;

		CHECK_FOR_INTERRUPTS();
		if (key.start == NULL || under_key(json, key, &part) == NULL)
			continue;
		push_key(&state, key);
		pushJsonbValue(&state, WJB_VALUE, &part);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

NATIVE(json_keys)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbIterator *members = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue	part;
	Spans		keys = {0};

	if (!JB_ROOT_IS_OBJECT(json))
		return BY_TWIN;
	while ((token = JsonbIteratorNext(&members, &part, true)) != WJB_DONE)
		if (token == WJB_KEY)
			spans_add(&keys, part.val.string.val, part.val.string.val + part.val.string.len);
	return spans_datum(&keys);
}

NATIVE(json_without_nil)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbIterator *members = JsonbIteratorInit(&json->root);
	JsonbParseState *state = NULL;
	JsonbIteratorToken token;
	JsonbValue *whole = NULL;
	JsonbValue	part;
	JsonbValue	key = {0};

	if (JB_ROOT_IS_SCALAR(json))
		return BY_TWIN;
	while ((token = JsonbIteratorNext(&members, &part, true)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY)
			key = part;
		else if (token != WJB_VALUE && token != WJB_ELEM)
			whole = pushJsonbValue(&state, token, NULL);
		else if (part.type != jbvNull)
		{
			if (token == WJB_VALUE)
				pushJsonbValue(&state, WJB_KEY, &key);
			pushJsonbValue(&state, token, &part);
		}
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(whole));
}
