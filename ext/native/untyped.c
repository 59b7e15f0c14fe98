/*
 * untyped.c
 *	  Values whose type is known only at the call, as a trigger's fields are.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"

#include "native.h"

/* A longer Array is for the twin, since each item is compared with each. */
#define MOST_SIFTED 64

NATIVE_IF(any_as, !PG_ARGISNULL(0))
{
	Oid			type = get_fn_expr_argtype(fcinfo->flinfo, 0);
	bool		plain = type == DATEOID || type == TIMESTAMPTZOID || type == TEXTOID || type == INT8OID ||
		type == NUMERICOID || type == FLOAT8OID || type == BOOLOID;

	return plain && type == get_fn_expr_argtype(fcinfo->flinfo, 1) ? PG_GETARG_DATUM(0) : BY_TWIN;
}

/* False unless it is an Array of Strings. */
static bool
add_strings(Spans *strings, Jsonb *json)
{
	if (!JB_ROOT_IS_ARRAY(json) || JB_ROOT_IS_SCALAR(json))
		return false;
	for (uint32 i = 0; i < JB_ROOT_COUNT(json); i++)
	{
		JsonbValue *item = getIthJsonbValueFromContainer(&json->root, i);

		if (item->type != jbvString)
			return false;
		spans_add(strings, item->val.string.val, item->val.string.val + item->val.string.len);
	}
	return true;
}

NATIVE(any_texts)
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	Spans		texts = {0};

	if (!JB_ROOT_IS_ARRAY(json) || JB_ROOT_IS_SCALAR(json))
		return BY_TWIN;
	for (uint32 i = 0; i < JB_ROOT_COUNT(json); i++)
	{
		JsonbValue *item = getIthJsonbValueFromContainer(&json->root, i);
		char	   *number;

		if (item->type == jbvString)
			spans_add(&texts, item->val.string.val, item->val.string.val + item->val.string.len);
		else if (item->type != jbvNumeric)
			return BY_TWIN;
		else
		{
			number = DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(item->val.numeric)));
			spans_add(&texts, number, number + strlen(number));
		}
	}
	return spans_datum(&texts);
}

static bool
is_among(Span wanted, const Spans *strings, int from, int to)
{
	for (const Span *each = strings->items + from; each < strings->items + to; each++)
		if (SPAN_SIZE(*each) == SPAN_SIZE(wanted) && memcmp(each->start, wanted.start, SPAN_SIZE(wanted)) == 0)
			return true;
	return false;
}

NATIVE(json_sift)
{
	Span		name = SPAN_ARG(1);
	bool		unites = span_is(name, "|");
	bool		subtracts = span_is(name, "-");
	Spans		strings = {0};
	JsonbParseState *state = NULL;
	int			own;

	if (!add_strings(&strings, PG_GETARG_JSONB_P(0)))
		return BY_TWIN;
	own = strings.count;
	if (!add_strings(&strings, PG_GETARG_JSONB_P(2)) || strings.count > MOST_SIFTED)
		return BY_TWIN;
	pushJsonbValue(&state, WJB_BEGIN_ARRAY, NULL);
	for (int i = 0; i < (unites ? strings.count : own); i++)
	{
		Span		item = strings.items[i];
		JsonbValue	kept = {.type = jbvString,.val.string = {SPAN_SIZE(item), (char *) item.start}};
		bool		shared = is_among(item, &strings, own, strings.count);

		if (subtracts ? !shared : (unites || shared) && !is_among(item, &strings, 0, i))
			pushJsonbValue(&state, WJB_ELEM, &kept);
	}
	PG_RETURN_JSONB_P(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_ARRAY, NULL)));
}
