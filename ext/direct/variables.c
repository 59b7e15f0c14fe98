/*
 * variables.c
 *	  A frame's variables: their types, their first values, and their memory.
 *
 * An expression sees only read-only values, and the arguments are never
 * changed, since plpgsql may yet need them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/expandedrecord.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "direct.h"

/* Up to this many bytes, finding an item costs less than expanding the array. */
#define SHORT_ARRAY 256
#define FEW_ITEMS 100

static Variable
of_type(const PLpgSQL_type *type)
{
	Variable	variable = {.type = type->typoid,.typmod = type->atttypmod,.length = type->typlen,
	.by_value = type->typbyval,.is_array = type->typisarray};

	return variable;
}

static Variable
of_record(const PLpgSQL_function *function, const PLpgSQL_rec *record, FunctionCallInfo fcinfo)
{
	Variable	row = {.type = InvalidOid,.typmod = -1,.length = -1};
	const PLpgSQL_type *type = record->datatype;

	if (CALLED_AS_TRIGGER(fcinfo) && (record->dno == function->new_varno || record->dno == function->old_varno))
		row.type = ((TriggerData *) fcinfo->context)->tg_relation->rd_att->tdtypeid;
	else if (record->rectypeid == RECORDOID)
	{
		row.type = RECORDOID;
		for (int i = 0; i < function->fn_nargs; i++)
			if (function->fn_argvarnos[i] == record->dno)
				row.type = InvalidOid;
	}
	/* plpgsql looks a row type up again by its name, once that has changed. */
	else if (type->typtype == TYPTYPE_COMPOSITE && type->typoid == record->rectypeid &&
			 type->tcache != NULL && type->tcache->tupDesc_identifier == type->tupdesc_id)
		row.type = type->typoid;
	return row;
}

static Variable
of_datum(const PLpgSQL_function *function, PLpgSQL_datum *datum, FunctionCallInfo fcinfo)
{
	PLpgSQL_var *variable = (PLpgSQL_var *) datum;
	Variable	none = {.type = InvalidOid,.by_value = true};

	switch (datum->dtype)
	{
		case PLPGSQL_DTYPE_VAR:
			return datum->dno == function->found_varno ? none : of_type(variable->datatype);
		case PLPGSQL_DTYPE_PROMISE:
			return variable->promise == PLPGSQL_PROMISE_TG_OP || variable->promise == PLPGSQL_PROMISE_TG_TABLE_NAME ?
				of_type(variable->datatype) : none;
		case PLPGSQL_DTYPE_REC:
			return of_record(function, (PLpgSQL_rec *) datum, fcinfo);
		default:
			return none;
	}
}

Frame *
direct_new_frame(const Program *program, FunctionCallInfo fcinfo)
{
	MemoryContext memory = AllocSetContextCreate(TopTransactionContext, "plruby frame", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(memory);
	PLpgSQL_function *function = program->function;
	Frame	   *frame = palloc0(sizeof(Frame));

	frame->memory = memory;
	frame->call_memory = AllocSetContextCreate(memory, "plruby variables", ALLOCSET_DEFAULT_SIZES);
	frame->search_path = GetSearchPathMatcher(memory);
	frame->variables = palloc(program->variable_count * sizeof(Variable));
	frame->values = palloc0((program->variable_count + 1) * sizeof(ParamExecData));
	frame->owned = palloc(program->variable_count * sizeof(Datum));
	frame->borrowed = palloc0(program->step_count * sizeof(Borrowed *));
	frame->refused = palloc0(program->step_count * sizeof(bool));
	frame->context = CreateStandaloneExprContext();
	frame->context->ecxt_param_exec_vals = frame->values;

	for (int i = 0; i < program->variable_count; i++)
		frame->variables[i] = i < function->ndatums ? of_datum(function, function->datums[i], fcinfo) :
			(Variable) {.type = INT4OID,.typmod = -1,.length = sizeof(int32),.by_value = true};
	for (int i = 0; i < program->step_count; i++)
		if (program->steps[i].kind == STEP_FIRST_ITEM)
			frame->variables[program->steps[i].own] = (Variable) {.length = -1};
	MemoryContextSwitchTo(outer);
	return frame;
}

static inline void
replace(Frame *frame, int number, Datum value, bool is_null, bool owned)
{
	Variable   *variable = &frame->variables[number];
	Datum		old = frame->owned[number];
	bool		expanded = DatumIsReadWriteExpandedObject(value, is_null, variable->length);

	if (DatumIsReadWriteExpandedObject(old, old == 0, variable->length))
		DeleteExpandedObject(old);
	else if (old != 0)
		pfree(DatumGetPointer(old));
	frame->owned[number] = owned ? value : 0;
	frame->values[number].value = expanded ? MakeExpandedObjectReadOnlyInternal(value) : value;
	frame->values[number].isnull = is_null;
}

/* Give a variable a value.  One that is "lasting" outlives the call, and needs no copy. */
void
direct_hold(Frame *frame, int number, Datum value, bool is_null, bool lasting)
{
	Variable   *variable = &frame->variables[number];
	Pointer		pointer = DatumGetPointer(value);
	MemoryContext outer;

	if (is_null || variable->by_value)
	{
		replace(frame, number, value, is_null, false);
		return;
	}
	if (value == frame->owned[number] || (value == frame->values[number].value && !frame->values[number].isnull))
		return;

	outer = MemoryContextSwitchTo(frame->call_memory);
	if (!variable->is_array || (lasting ? VARATT_IS_EXTERNAL_EXPANDED(pointer) : VARATT_IS_EXTERNAL_EXPANDED_RW(pointer)) ||
		(!VARATT_IS_EXTENDED(pointer) && VARSIZE(pointer) <= SHORT_ARRAY))
		replace(frame, number, lasting ? value : datumTransfer(value, false, variable->length), false, !lasting);
	else if (VARATT_IS_SHORT(pointer) && !VARATT_IS_EXTERNAL(pointer))
		replace(frame, number, PointerGetDatum(PG_DETOAST_DATUM(value)), false, true);
	else
		replace(frame, number, expand_array(value, frame->call_memory, &variable->items), false, true);
	MemoryContextSwitchTo(outer);
}

/* An array or a row that is not NULL, in the form that can be changed where it lies. */
Datum
direct_writable(Frame *frame, int number)
{
	Variable   *variable = &frame->variables[number];
	Datum		value = frame->values[number].value;

	if (!DatumIsReadWriteExpandedObject(frame->owned[number], frame->owned[number] == 0, -1))
		replace(frame, number,
				variable->is_array ? expand_array(value, frame->call_memory, &variable->items) :
				make_expanded_record_from_datum(value, frame->call_memory), false, true);
	return frame->owned[number];
}

static void
take_row(Frame *frame, int number, TriggerData *trigger, HeapTuple tuple)
{
	ExpandedRecordHeader *row = make_expanded_record_from_tupdesc(trigger->tg_relation->rd_att, frame->call_memory);

	expanded_record_set_tuple(row, tuple, false, false);
	replace(frame, number, ExpandedRecordGetDatum(row), false, true);
}

static bool
take_trigger(Program *program, TriggerData *trigger)
{
	PLpgSQL_function *function = program->function;
	Frame	   *frame = program->frame;
	TupleDesc	row = trigger->tg_relation->rd_att;
	bool		inserts = TRIGGER_FIRED_BY_INSERT(trigger->tg_event);
	bool		updates = TRIGGER_FIRED_BY_UPDATE(trigger->tg_event);

	/* plpgsql hides a generated column from a trigger that runs before it is computed. */
	if (!TRIGGER_FIRED_FOR_ROW(trigger->tg_event) || row->tdtypeid != frame->variables[function->new_varno].type ||
		(updates && row->constr != NULL && row->constr->has_generated_stored))
		return false;
	if (inserts || updates)
		take_row(frame, function->new_varno, trigger, updates ? trigger->tg_newtuple : trigger->tg_trigtuple);
	if (!inserts)
		take_row(frame, function->old_varno, trigger, trigger->tg_trigtuple);

	for (int i = 0; i < function->ndatums; i++)
	{
		PLpgSQL_var *variable = (PLpgSQL_var *) function->datums[i];

		if (variable->dtype != PLPGSQL_DTYPE_PROMISE)
			continue;
		if (variable->promise == PLPGSQL_PROMISE_TG_OP)
			direct_hold(frame, i, CStringGetTextDatum(inserts ? "INSERT" : updates ? "UPDATE" : "DELETE"), false, true);
		else if (variable->promise == PLPGSQL_PROMISE_TG_TABLE_NAME)
			direct_hold(frame, i, NameGetDatum(&trigger->tg_relation->rd_rel->relname), false, false);
	}
	return true;
}

/* plpgsql changes such an array where it lies, so that `a := f(a, x)` in a loop is linear. */
static bool
is_long_and_lent(NullableDatum argument)
{
	ExpandedArrayHeader *array;

	if (!DatumIsReadWriteExpandedObject(argument.value, argument.isnull, -1))
		return false;
	array = (ExpandedArrayHeader *) DatumGetEOHP(argument.value);
	return ArrayGetNItems(array->ndims, array->dims) > FEW_ITEMS;
}

/* Start a call, in its memory.  False if it is plpgsql's to make. */
bool
direct_take_arguments(Program *program, FunctionCallInfo fcinfo)
{
	Frame	   *frame = program->frame;
	ParamExecData *values = frame->values;
	int			count = program->variable_count;

	for (int i = 0; i < count; i++)
		values[i].isnull = true;
	memset(frame->owned, 0, count * sizeof(Datum));
	if (CALLED_AS_TRIGGER(fcinfo))
		return take_trigger(program, (TriggerData *) fcinfo->context);
	for (int i = 0; i < program->function->fn_nargs; i++)
	{
		int			number = program->function->fn_argvarnos[i];

		if (frame->variables[number].is_array && is_long_and_lent(fcinfo->args[i]))
			return false;
		direct_hold(frame, number, fcinfo->args[i].value, fcinfo->args[i].isnull, true);
	}
	return true;
}
