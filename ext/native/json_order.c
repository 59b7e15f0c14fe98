/*
 * json_order.c
 *	  Comparing and sorting JSON's numbers and strings.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"
#include "utils/numeric.h"

#include "native.h"

static bool
is_ordered(Datum json, JsonbValue *scalar)
{
	return JsonbExtractScalar(&DatumGetJsonbP(json)->root, scalar) &&
		(scalar->type == jbvNumeric || scalar->type == jbvString);
}

/* -1, 0 or 1, for two numbers or two strings. */
static int
order_of(const JsonbValue *a, const JsonbValue *b)
{
	int			order;

	if (a->type == jbvNumeric)
		order = DatumGetInt32(DirectFunctionCall2(numeric_cmp, NumericGetDatum(a->val.numeric),
												  NumericGetDatum(b->val.numeric)));
	else if ((order = memcmp(a->val.string.val, b->val.string.val, Min(a->val.string.len, b->val.string.len))) == 0)
		order = a->val.string.len - b->val.string.len;
	return (order > 0) - (order < 0);
}

static bool
compared(Datum left, Datum right, int *order)
{
	JsonbValue	a;
	JsonbValue	b;

	if (!is_ordered(left, &a) || !is_ordered(right, &b) || a.type != b.type)
		return false;
	*order = order_of(&a, &b);
	return true;
}

NATIVE(json_cmp)
{
	int			order;

	return compared(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1), &order) ? Int32GetDatum(order) : BY_TWIN;
}

NATIVE(json_compare)
{
	Span		name = SPAN_ARG(1);
	int			order;

	if (!compared(PG_GETARG_DATUM(0), PG_GETARG_DATUM(2), &order))
		return BY_TWIN;
	PG_RETURN_BOOL(span_is(name, "<") ? order < 0 : span_is(name, "<=") ? order <= 0 :
				   span_is(name, ">") ? order > 0 : order >= 0);
}

/* The server's own comparison sets up an iterator for each side. */
NATIVE_WITH_NULLS(json_equal)
{
	JsonbValue	a;
	JsonbValue	b;
	bool		is_scalar;

	if (has_null_argument(fcinfo))
		PG_RETURN_NULL();
	is_scalar = JsonbExtractScalar(&PG_GETARG_JSONB_P(0)->root, &a);
	if (!JsonbExtractScalar(&PG_GETARG_JSONB_P(1)->root, &b))
		return BY_TWIN;
	PG_RETURN_BOOL(is_scalar && a.type == b.type &&
				   (a.type == jbvNull || (a.type == jbvBool ? a.val.boolean == b.val.boolean : order_of(&a, &b) == 0)));
}

static int
by_value(const void *left, const void *right, void *scalars)
{
	int32		a = *(const int32 *) left;
	int32		b = *(const int32 *) right;
	int			order = order_of((JsonbValue *) scalars + a - 1, (JsonbValue *) scalars + b - 1);

	CHECK_FOR_INTERRUPTS();
	return order != 0 ? order : a - b;
}

NATIVE(json_order)
{
	Items		items;
	JsonbValue *scalars;
	int32	   *positions;

	if (!items_spread_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	if (items.count == 0)
		PG_RETURN_NULL();
	scalars = palloc_extended(items.count * sizeof(JsonbValue), MCXT_ALLOC_HUGE);
	positions = palloc(items.count * sizeof(int32));
	for (int i = 0; i < items.count; i++)
	{
		if (item_is_null(&items, i) || !is_ordered(items.values[i], &scalars[i]) || scalars[i].type != scalars[0].type)
			PG_RETURN_NULL();
		positions[i] = i + 1;
	}
	qsort_arg(positions, items.count, sizeof(int32), by_value, scalars);
	return integers_datum(positions, items.count);
}
