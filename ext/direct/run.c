/*
 * run.c
 *	  Take a program's steps.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/expandedrecord.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "direct.h"

#define MOST_SNAPSHOT_USES 256

static pg_noinline Outcome
prepare(Program *program, const Step *step, FunctionCallInfo fcinfo, Borrowed **borrowed)
{
	bool	   *refused = &program->frame->refused[step - program->steps];
	MemoryContext outer = MemoryContextSwitchTo(program->frame->memory);
	Outcome		outcome = *refused ? OUTCOME_LEFT : direct_borrow(program, step, fcinfo, borrowed);

	MemoryContextSwitchTo(outer);
	*refused = outcome == OUTCOME_LEFT;
	return outcome;
}

/* A volatile function sees what its caller has written, and in time what others commit. */
static void
use_snapshot(Frame *frame)
{
	if (frame->snapshot_uses == MOST_SNAPSHOT_USES)
	{
		PopActiveSnapshot();
		frame->snapshot_uses = 0;
	}
	if (frame->snapshot_uses++ == 0)
	{
		CommandCounterIncrement();
		PushActiveSnapshot(GetTransactionSnapshot());
	}
}

/* The row of a field, made writable before a value can point into it; or NULL. */
static ExpandedRecordHeader *
row_of(Program *program, int field)
{
	int			row = ((PLpgSQL_recfield *) program->function->datums[field])->recparentno;

	if (program->frame->values[row].isnull)
		return NULL;
	return (ExpandedRecordHeader *) DatumGetEOHP(direct_writable(program->frame, row));
}

static inline Datum
evaluate(Program *program, const Step *step, const Borrowed *borrowed, bool *is_null)
{
	Frame	   *frame = program->frame;

	if (borrowed->constant != NULL)
	{
		*is_null = borrowed->constant->constisnull;
		return borrowed->constant->constvalue;
	}

	if (borrowed->is_mutable && !program->function->fn_readonly)
		use_snapshot(frame);
	if (borrowed->in_place)
	{
		ParamExecData *array = &frame->values[program->variable_count];

		array->isnull = frame->values[step->variable].isnull;
		array->value = array->isnull ? (Datum) 0 : direct_writable(frame, step->variable);
	}
	return ExecEvalExpr(borrowed->state, frame->context, is_null);
}

static inline void
assign(Frame *frame, int number, Datum value, bool is_null, bool lasting)
{
	if (frame->variables[number].by_value)
	{
		frame->values[number].value = value;
		frame->values[number].isnull = is_null;
	}
	else
		direct_hold(frame, number, value, is_null, lasting);
}

/* Give a FOR's variable this number, unless it is past the bound. */
static inline bool
count_to(Frame *frame, const Step *step, int64 number)
{
	int32		bound = DatumGetInt32(frame->values[step->own + 1].value);

	if (((PLpgSQL_stmt_fori *) step->statement)->reverse ? number < bound : number > bound)
		return false;
	frame->values[step->own].value = frame->values[step->variable].value = Int32GetDatum(number);
	frame->values[step->variable].isnull = false;
	return true;
}

/* False where plpgsql would raise. */
static bool
can_count(Frame *frame, const Step *step)
{
	ParamExecData *own = &frame->values[step->own];

	if (((PLpgSQL_stmt_fori *) step->statement)->step == NULL)
		own[2] = (ParamExecData) {.value = Int32GetDatum(1)};
	return !own[0].isnull && !own[1].isnull && !own[2].isnull && DatumGetInt32(own[2].value) > 0;
}

static inline int64
next_number(const Frame *frame, const Step *step)
{
	int64		stride = DatumGetInt32(frame->values[step->own + 2].value);

	return DatumGetInt32(frame->values[step->own].value) +
		(((PLpgSQL_stmt_fori *) step->statement)->reverse ? -stride : stride);
}

/* The loop walks a copy, since its body may change the array. */
static void
start_items(Frame *frame, const Step *step, Borrowed *loop, Datum value)
{
	AnyArrayType *array;

	direct_hold(frame, step->own, PointerGetDatum(DatumGetArrayTypeP(value)), false, loop->constant != NULL &&
				!VARATT_IS_EXTENDED(DatumGetPointer(value)));
	array = (AnyArrayType *) DatumGetPointer(frame->values[step->own].value);
	array_iter_setup(&loop->iterator, array);
	loop->position = 0;
	loop->count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
}

static inline bool
next_item(Frame *frame, const Step *step, Borrowed *loop)
{
	const Variable *item = &frame->variables[step->variable];
	Datum		value;
	bool		is_null;

	if (loop->position == loop->count)
		return false;
	value = array_iter_next(&loop->iterator, &is_null, loop->position++, item->length, item->by_value, loop->alignment);
	assign(frame, step->variable, value, is_null, false);
	return true;
}

/* False for a row that is not in the form of NEW and OLD. */
static bool
trigger_result(TriggerData *trigger, Datum value, bool is_null, Datum *result)
{
	HeapTuple	tuple = NULL;

	if (!is_null && !VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)))
		return false;
	if (!is_null)
		tuple = expanded_record_get_tuple((ExpandedRecordHeader *) DatumGetEOHP(value));
	*result = PointerGetDatum(tuple == trigger->tg_newtuple || tuple == trigger->tg_trigtuple ?
							  tuple : heap_copytuple(tuple));
	return true;
}

/* It runs in the memory of one expression, and puts the result in the caller's. */
static Outcome
take_steps(Program *program, FunctionCallInfo fcinfo, MemoryContext caller, Datum *result)
{
	Frame	   *frame = program->frame;
	MemoryContext scratch = CurrentMemoryContext;

	for (int next = 0;;)
	{
		Borrowed  **borrowed = &frame->borrowed[next];
		const Step *step = program->current = &program->steps[next++];
		Datum		value = 0;
		bool		is_null = true;

		if (!scratch->isReset || scratch->firstchild != NULL)
			MemoryContextReset(scratch);
		if (HAS_EXPRESSION(step))
		{
			Outcome		outcome;

			CHECK_FOR_INTERRUPTS();
			if (unlikely(*borrowed == NULL) && (outcome = prepare(program, step, fcinfo, borrowed)) != OUTCOME_DONE)
				return outcome;
			if (step->kind == STEP_ASSIGN_FIELD && row_of(program, step->variable) == NULL)
				return OUTCOME_LEFT;
			value = evaluate(program, step, *borrowed, &is_null);

			/* Any look at the catalogs may bring news of a type that another connection has altered. */
			if (unlikely(program->frame_changes != direct_changes))
				return OUTCOME_LATER;
		}
		switch (step->kind)
		{
			case STEP_ASSIGN:
				assign(frame, step->variable, value, is_null, (*borrowed)->constant != NULL);
				break;
			case STEP_ASSIGN_FIELD:
				expanded_record_set_field(row_of(program, step->variable), (*borrowed)->field, value, is_null, false);
				break;
			case STEP_CLEAR:
				assign(frame, step->variable, 0, true, true);
				break;
			case STEP_JUMP:
				CHECK_FOR_INTERRUPTS();
				next = step->jump;
				break;
			case STEP_JUMP_IF:
			case STEP_JUMP_UNLESS:
				if ((!is_null && DatumGetBool(value)) == (step->kind == STEP_JUMP_IF))
					next = step->jump;
				break;
			case STEP_FIRST_ITEM:
				if (is_null)
					return OUTCOME_LATER;
				start_items(frame, step, *borrowed, value);
				break;
			case STEP_NEXT_ITEM:
				if (!next_item(frame, step, borrowed[-1]))
					next = step->jump;
				break;
			case STEP_FIRST_NUMBER:
				if (!can_count(frame, step))
					return OUTCOME_LATER;
				if (!count_to(frame, step, DatumGetInt32(frame->values[step->own].value)))
					next = step->jump;
				break;
			case STEP_NEXT_NUMBER:
				CHECK_FOR_INTERRUPTS();
				if (count_to(frame, step, next_number(frame, step)))
					next = step->jump;
				break;
			case STEP_RETURN:
				MemoryContextSwitchTo(caller);
				if (CALLED_AS_TRIGGER(fcinfo))
					return trigger_result((TriggerData *) fcinfo->context, value, is_null, result) ?
						OUTCOME_DONE : OUTCOME_LEFT;
				*result = is_null ? (Datum) 0 :
					datumTransfer(value, program->function->fn_retbyval, program->function->fn_rettyplen);
				fcinfo->isnull = is_null;
				return OUTCOME_DONE;
			case STEP_RAISE:
				return OUTCOME_LATER;
			case STEP_LEAVE:
				return OUTCOME_LEFT;
		}
	}
}

Outcome
direct_run(Program *program, FunctionCallInfo fcinfo, Datum *result)
{
	Frame	   *frame = program->frame;
	MemoryContext caller = MemoryContextSwitchTo(frame->call_memory);
	Outcome		outcome = OUTCOME_LEFT;

	if (direct_take_arguments(program, fcinfo))
	{
		MemoryContextSwitchTo(frame->context->ecxt_per_tuple_memory);
		outcome = take_steps(program, fcinfo, caller, result);
	}
	MemoryContextSwitchTo(caller);
	if (frame->snapshot_uses > 0)
		PopActiveSnapshot();
	frame->snapshot_uses = 0;
	ResetExprContext(frame->context);
	MemoryContextReset(frame->call_memory);
	return outcome;
}
