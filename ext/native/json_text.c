/*
 * json_text.c
 *	  Printing JSON, as to_json and to_s do.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/json.h"

#include "native.h"

/* As Ruby prints an Integer or a Float, or NULL for a Float that is not plain. */
static char *
number_text(Numeric given)
{
	Datum		number = NumericGetDatum(given);

	if (DatumGetInt32(DirectFunctionCall1(numeric_scale, number)) == 0)
		return DatumGetCString(DirectFunctionCall1(numeric_out, number));
	return plain_float_text(DatumGetFloat8(DirectFunctionCall1(numeric_float8, number)));
}

static bool
print_scalar(StringInfo result, const JsonbValue *scalar)
{
	const char *word = "null";

	if (scalar->type == jbvString)
	{
		char	   *string = pnstrdup(scalar->val.string.val, scalar->val.string.len);

		escape_json(result, string);
		pfree(string);
		return true;
	}
	if (scalar->type == jbvNumeric)
		word = number_text(scalar->val.numeric);
	else if (scalar->type == jbvBool)
		word = scalar->val.boolean ? "true" : "false";
	if (word != NULL)
		appendStringInfoString(result, word);
	return word != NULL;
}

NATIVE_IF(json_print, !has_null_argument(fcinfo) && !PG_GETARG_BOOL(1))
{
	Jsonb	   *json = PG_GETARG_JSONB_P(0);
	JsonbIterator *iterator = JsonbIteratorInit(&json->root);
	JsonbIteratorToken token;
	JsonbValue	value;
	StringInfoData result;
	bool		follows = false;

	text_begin(&result);
	while ((token = JsonbIteratorNext(&iterator, &value, false)) != WJB_DONE)
	{
		bool		opens = token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT;
		bool		closes = token == WJB_END_ARRAY || token == WJB_END_OBJECT;

		CHECK_FOR_INTERRUPTS();
		if (JB_ROOT_IS_SCALAR(json) && (opens || closes))
			continue;
		if (follows && !closes)
			appendStringInfoChar(&result, ',');
		if (opens)
			appendStringInfoString(&result, token == WJB_BEGIN_ARRAY ? "[" : "{");
		else if (closes)
			appendStringInfoString(&result, token == WJB_END_ARRAY ? "]" : "}");
		else if (!print_scalar(&result, &value))
			return BY_TWIN;
		if (token == WJB_KEY)
			appendStringInfoChar(&result, ':');
		follows = !opens && token != WJB_KEY;
	}
	return text_finish(&result);
}

NATIVE_WITH_NULLS(json_to_s)
{
	JsonbValue	scalar;
	const char *printed;

	if (PG_ARGISNULL(0))
		return CStringGetTextDatum("");
	if (!JsonbExtractScalar(&PG_GETARG_JSONB_P(0)->root, &scalar))
		return BY_TWIN;
	if (scalar.type == jbvString)
		return span_datum((Span) {scalar.val.string.val, scalar.val.string.val + scalar.val.string.len});
	printed = scalar.type == jbvNumeric ? number_text(scalar.val.numeric) : NULL;
	return printed ? CStringGetTextDatum(printed) : BY_TWIN;
}
