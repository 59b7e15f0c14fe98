/*
 * arrays.c
 *	  Picking, slicing and sorting.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/sortsupport.h"
#include "utils/typcache.h"

#include "native.h"

/* Reaching an element of a flat array may mean walking to it. */
#define FEW_PICKS 8

static int *
counting(int first, int count, int step)
{
	int		   *indexes = palloc(count * sizeof(int));

	for (int i = 0; i < count; i++)
		indexes[i] = first + i * step;
	return indexes;
}

static Datum
picked(Items *items, const int *indexes, int count)
{
	if (count > FEW_PICKS)
		items_spread(items);
	return items_picked(items, indexes, count);
}

NATIVE(ary_pick)
{
	Items		items;
	Items		positions;
	int		   *indexes;

	if (!items_of(PG_GETARG_DATUM(0), &items) || !items_spread_of(PG_GETARG_DATUM(1), &positions))
		return BY_TWIN;
	indexes = palloc(positions.count * sizeof(int));
	for (int i = 0; i < positions.count; i++)
		indexes[i] = item_is_null(&positions, i) ? -1 : Max(DatumGetInt32(positions.values[i]), 0) - 1;
	return picked(&items, indexes, positions.count);
}

NATIVE(ary_reverse)
{
	Items		items;

	if (!items_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	return picked(&items, counting(items.count - 1, items.count, -1), items.count);
}

NATIVE(ary_part)
{
	int64		start = PG_GETARG_INT64(1);
	int			count;
	Items		items;

	if (start < 0 || !items_of(PG_GETARG_DATUM(0), &items))
		return BY_TWIN;
	start = Min(start, items.count);
	count = (int) Min(Max(PG_GETARG_INT64(2), 0), items.count - start);
	return picked(&items, counting((int) start, count, 1), count);
}

NATIVE(heap_items)
{
	int			after = PG_GETARG_INT32(1);
	int			count = PG_GETARG_INT32(2);
	Items		items;

	if (!items_of(PG_GETARG_DATUM(0), &items) || after < 0 || count < 0 || count > items.count - after)
		return BY_TWIN;
	return picked(&items, counting(after, count, 1), count);
}

typedef struct Sorting
{
	Items		items;
	SortSupport order;
} Sorting;

static int
compare_indexes(const void *one, const void *other, void *argument)
{
	Sorting    *sorting = argument;
	Items	   *items = &sorting->items;
	int			a = *(const int *) one;
	int			b = *(const int *) other;
	int			order = ApplySortComparator(items->values[a], item_is_null(items, a),
											items->values[b], item_is_null(items, b), sorting->order);

	CHECK_FOR_INTERRUPTS();
	return order != 0 ? order : a - b;
}

/* Gets ready to compare the elements of the first argument.  False if that is for the twin. */
static bool
can_compare(FunctionCallInfo fcinfo, Sorting *sorting)
{
	SortSupport *order = (SortSupport *) plruby_call_cache(fcinfo);

	if (!items_spread_of(PG_GETARG_DATUM(0), &sorting->items))
		return false;
	if (*order == NULL)
	{
		Oid			less = lookup_type_cache(sorting->items.type, TYPECACHE_LT_OPR)->lt_opr;
		SortSupport made = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(SortSupportData));
		MemoryContext outer;

		/* Elements of a record[] may differ from one call to the next. */
		if (!OidIsValid(less) || sorting->items.type == RECORDOID)
			return false;
		made->ssup_cxt = fcinfo->flinfo->fn_mcxt;
		made->ssup_collation = PG_GET_COLLATION();
		outer = MemoryContextSwitchTo(made->ssup_cxt);
		PrepareSortSupportFromOrderingOp(less, made);
		MemoryContextSwitchTo(outer);
		*order = made;
	}
	sorting->order = *order;
	return true;
}

/* The indexes of the first argument from its least element up, or NULL if that is for the twin. */
static int *
sorted_indexes(FunctionCallInfo fcinfo, Sorting *sorting)
{
	int		   *indexes;

	if (!can_compare(fcinfo, sorting))
		return NULL;
	indexes = counting(0, sorting->items.count, 1);
	qsort_arg(indexes, sorting->items.count, sizeof(int), compare_indexes, sorting);
	return indexes;
}

NATIVE(ary_sort)
{
	Sorting		sorting;
	int		   *indexes = sorted_indexes(fcinfo, &sorting);

	/* Equal elements of other types may look different, and the twin leaves their order open. */
	if (indexes == NULL || !items_are_keys(&sorting.items, PG_GET_COLLATION()))
		return BY_TWIN;
	return items_picked(&sorting.items, indexes, sorting.items.count);
}

NATIVE(ary_order)
{
	Sorting		sorting;
	int		   *indexes = sorted_indexes(fcinfo, &sorting);

	if (indexes == NULL)
		return BY_TWIN;
	for (int i = 0; i < sorting.items.count; i++)
		indexes[i]++;
	return integers_datum(indexes, sorting.items.count);
}

NATIVE(ary_extreme)
{
	Sorting		sorting;
	Items	   *items = &sorting.items;
	int			best = 0;

	if (!can_compare(fcinfo, &sorting))
		return BY_TWIN;
	for (int i = 0; i < items->count; i++)
	{
		int			order;

		if (item_is_null(items, i))
			return BY_TWIN;
		CHECK_FOR_INTERRUPTS();
		order = ApplySortComparator(items->values[i], false, items->values[best], false, sorting.order);
		if (PG_GETARG_BOOL(1) ? order > 0 : order < 0)
			best = i;
	}
	PG_RETURN_INT32(best + 1);
}
