/*
 * direct.h
 *	  Run a call's plpgsql without plpgsql's cost for each call and statement.
 *
 * plpgsql still parses the body, and plans each expression when it first
 * comes to it.  A later call evaluates those same expressions from a flat list
 * of steps.  No step has an effect outside the call, so wherever the steps
 * end, at a query, a RAISE or an expression without a plan, the work so far is
 * dropped and plpgsql makes the whole call.
 */
#ifndef PLRUBY_DIRECT_H
#define PLRUBY_DIRECT_H

#include "catalog/namespace.h"
#include "plpgsql.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"

#if PG_VERSION_NUM < 170000
#define SearchPathMatcher OverrideSearchPath
#define GetSearchPathMatcher GetOverrideSearchPath
#define SearchPathMatchesCurrentEnvironment OverrideSearchPathMatchesCurrent
#endif

typedef enum StepKind
{
	STEP_ASSIGN,				/* the value goes to "variable" */
	STEP_ASSIGN_FIELD,			/* the same, where that is a record's field */
	STEP_JUMP_IF,
	STEP_JUMP_UNLESS,
	STEP_FIRST_ITEM,			/* start a FOREACH over the value, kept in "own" */
	STEP_RETURN,
	/* Those below have no expression. */
	STEP_CLEAR,
	STEP_JUMP,
	STEP_NEXT_ITEM,				/* follows its STEP_FIRST_ITEM; jumps at the end */
	STEP_FIRST_NUMBER,			/* "own" starts a FOR's counter, bound and stride */
	STEP_NEXT_NUMBER,			/* jumps back for another round */
	STEP_RAISE,					/* plpgsql's to do, and taken to be rare */
	STEP_LEAVE,					/* plpgsql's to do */
} StepKind;

#define HAS_EXPRESSION(step) ((step)->kind <= STEP_RETURN)

typedef struct Step
{
	StepKind	kind;
	int			variable;
	int			own;
	int			jump;
	PLpgSQL_expr *source;		/* NULL for the RETURN of a variable */
	PLpgSQL_stmt *statement;
} Step;

/* The first variables are plpgsql's datums, by number.  Loops own the rest. */
typedef struct Variable
{
	Oid			type;			/* InvalidOid where no step may use it */
	int32		typmod;
	int16		length;
	bool		by_value;
	bool		is_array;
	ArrayMetaState items;		/* filled in when an array is first expanded */
} Variable;

/* A step's expression, ready to evaluate. */
typedef struct Borrowed
{
	ExprState  *state;
	Const	   *constant;		/* the whole expression, or NULL */
	bool		is_mutable;
	bool		in_place;		/* it changes the array that it is assigned to */
	int			field;			/* for STEP_ASSIGN_FIELD */
	array_iter	iterator;		/* for STEP_FIRST_ITEM */
	char		alignment;
	int			position;
	int			count;
} Borrowed;

/* What lasts until the transaction ends, a call fails or the catalogs change. */
typedef struct Frame
{
	MemoryContext memory;
	MemoryContext call_memory;
	ExprContext *context;
	SearchPathMatcher *search_path;
	Variable   *variables;
	ParamExecData *values;		/* one more than the variables, for "in_place" */
	Datum	   *owned;			/* each value, writable, if it is ours to free; or 0 */
	Borrowed  **borrowed;		/* for each step; NULL until it is reached */
	bool	   *refused;		/* for each step */
	int			snapshot_uses;	/* 0 if the call has no snapshot of its own */
} Frame;

/* It lasts as long as plpgsql's form of the function. */
typedef struct Program
{
	PLpgSQL_function *function;
	Step	   *steps;
	int			step_count;
	int			variable_count;
	const Step *current;		/* NULL unless it is running */

	Frame	   *frame;
	uint64		frame_transaction;
	uint64		frame_changes;
	int			pause;			/* calls left to plpgsql after each one that ended early */
	int			paused;			/* how many of those remain */
} Program;

typedef enum Outcome
{
	OUTCOME_DONE,
	OUTCOME_LATER,				/* left to plpgsql, as the next call may not be */
	OUTCOME_LEFT,
} Outcome;

/* calls.c: how often the catalogs have changed */
extern uint64 direct_changes;

/* steps.c */
extern void direct_list_steps(Program *program);

/* borrow.c */
extern Outcome direct_borrow(Program *program, const Step *step, FunctionCallInfo fcinfo, Borrowed **borrowed);

/* variables.c */
extern Frame *direct_new_frame(const Program *program, FunctionCallInfo fcinfo);
extern bool direct_take_arguments(Program *program, FunctionCallInfo fcinfo);
extern void direct_hold(Frame *frame, int number, Datum value, bool is_null, bool lasting);
extern Datum direct_writable(Frame *frame, int number);

/* run.c */
extern Outcome direct_run(Program *program, FunctionCallInfo fcinfo, Datum *result);

#endif							/* PLRUBY_DIRECT_H */
