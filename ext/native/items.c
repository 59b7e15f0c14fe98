/*
 * items.c
 *	  Read an array without copying it, and build one of some of its elements.
 *
 * plpgsql keeps a variable's array expanded, and most of the server's functions
 * begin by flattening all of it.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "native.h"

static void
describe_type(Items *items)
{
	items->type = AARR_ELEMTYPE(items->array);
	if (items->type == TEXTOID)
	{
		items->length = -1;
		items->alignment = TYPALIGN_INT;
	}
	else
		get_typlenbyvalalign(items->type, &items->length, &items->by_value, &items->alignment);
}

/* False for an array of another shape than compiled code has. */
bool
items_of(Datum value, Items *items)
{
	AnyArrayType *array = DatumGetAnyArrayP(value);
	int			dimensions = AARR_NDIM(array);

	if (dimensions > 1 || (dimensions == 1 && AARR_LBOUND(array)[0] != 1))
		return false;
	*items = (Items) {.array = array,.count = dimensions ? AARR_DIMS(array)[0] : 0};
	if (VARATT_IS_EXPANDED_HEADER(array))
	{
		ExpandedArrayHeader *header = (ExpandedArrayHeader *) array;

		deconstruct_expanded_array(header);
		items->type = header->element_type;
		items->length = header->typlen;
		items->by_value = header->typbyval;
		items->alignment = header->typalign;
		items->values = header->dvalues;
		items->nulls = header->dnulls;
	}
	else
		describe_type(items);
	return true;
}

void
items_spread(Items *items)
{
	if (items->values == NULL && !VARATT_IS_EXPANDED_HEADER(items->array))
		deconstruct_array((ArrayType *) items->array, items->type, items->length, items->by_value,
						  items->alignment, &items->values, &items->nulls, &items->count);
}

bool
items_spread_of(Datum value, Items *items)
{
	if (!items_of(value, items))
		return false;
	items_spread(items);
	return true;
}

/* By an index from 0.  False for NULL, and outside the array. */
bool
items_get(const Items *items, int64 index, Datum *value)
{
	int			position = (int) index + 1;
	bool		isnull;

	if (index < 0 || index >= items->count)
		return false;
	if (items->values != NULL)
	{
		*value = items->values[index];
		return !item_is_null(items, (int) index);
	}
	*value = array_get_element(PointerGetDatum(items->array), 1, &position, -1,
							   items->length, items->by_value, items->alignment, &isnull);
	return !isnull;
}

/* Whether the elements are equal exactly where their bytes are. */
bool
items_are_keys(const Items *items, Oid collation)
{
	if (items->type == TEXTOID)
		return collation == C_COLLATION_OID || collation == DEFAULT_COLLATION_OID;
	return items->type == INT4OID || items->type == INT8OID || items->type == DATEOID || items->type == BOOLOID;
}

static Datum
array_of(Datum *values, bool *nulls, int count, Oid type, int length, bool by_value, char alignment)
{
	int			first = 1;

	return PointerGetDatum(construct_md_array(values, nulls, 1, &count, &first,
											  type, length, by_value, alignment));
}

Datum
items_picked(const Items *items, const int *indexes, int count)
{
	Datum	   *values = palloc(count * sizeof(Datum));
	bool	   *nulls = palloc(count * sizeof(bool));

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		nulls[i] = !items_get(items, indexes[i], &values[i]);
	}
	return array_of(values, nulls, count, items->type, items->length, items->by_value, items->alignment);
}

Datum
integers_datum(const int32 *values, int count)
{
	Datum	   *datums = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		datums[i] = Int32GetDatum(values[i]);
	return array_of(datums, NULL, count, INT4OID, sizeof(int32), true, TYPALIGN_INT);
}

Datum
bigints_datum(const int64 *values, int count)
{
	Datum	   *datums = palloc(count * sizeof(Datum));

	for (int i = 0; i < count; i++)
		datums[i] = Int64GetDatum(values[i]);
	return array_of(datums, NULL, count, INT8OID, sizeof(int64), FLOAT8PASSBYVAL, TYPALIGN_DOUBLE);
}
