/*
 * steps.c
 *	  Flatten plpgsql's tree of statements into steps and jumps.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "miscadmin.h"

#include "direct.h"

/* A loop or a block, and the jumps that wait for its end or for its next round. */
typedef struct Scope
{
	struct Scope *outer;
	const char *label;
	bool		is_loop;
	List	   *exits;
	List	   *continues;
} Scope;

typedef struct Listing
{
	Program    *program;
	int			room;
	Scope	   *scope;
	int			loops;
	PLpgSQL_stmt *statement;
} Listing;

static void add_statements(Listing *listing, List *statements);

static int
add(Listing *listing, Step step)
{
	Program    *program = listing->program;

	if (program->step_count == listing->room)
	{
		listing->room *= 2;
		program->steps = repalloc(program->steps, listing->room * sizeof(Step));
	}
	step.statement = listing->statement;
	program->steps[program->step_count] = step;
	return program->step_count++;
}

#define ADD(...) add(listing, (Step) {__VA_ARGS__})

/* Have a jump lead to the step that comes next. */
static void
land(Listing *listing, int jump)
{
	listing->program->steps[jump].jump = listing->program->step_count;
}

static void
land_all(Listing *listing, List *jumps)
{
	ListCell   *cell;

	foreach(cell, jumps)
		land(listing, lfirst_int(cell));
	list_free(jumps);
}

/* Returns the jumps that leave it. */
static List *
add_scope(Listing *listing, const char *label, bool is_loop, List *body)
{
	Scope		scope = {.outer = listing->scope,.label = label,.is_loop = is_loop};

	listing->scope = &scope;
	listing->loops += is_loop;
	add_statements(listing, body);
	listing->loops -= is_loop;
	listing->scope = scope.outer;
	land_all(listing, scope.continues);
	return scope.exits;
}

static void
add_block(Listing *listing, PLpgSQL_stmt_block *block)
{
	if (block->exceptions != NULL)
	{
		ADD(.kind = STEP_LEAVE);
		return;
	}
	for (int i = 0; i < block->n_initvars; i++)
	{
		int			number = block->initvarnos[i];
		PLpgSQL_variable *variable = (PLpgSQL_variable *) listing->program->function->datums[number];
		PLpgSQL_type *type = variable->dtype == PLPGSQL_DTYPE_REC ?
			((PLpgSQL_rec *) variable)->datatype : ((PLpgSQL_var *) variable)->datatype;

		if (variable->notnull || (type != NULL && type->typtype == TYPTYPE_DOMAIN))
			ADD(.kind = STEP_LEAVE);
		else if (listing->loops > 0)
			ADD(.kind = STEP_CLEAR,.variable = number);
		if (variable->default_val != NULL)
			ADD(.kind = STEP_ASSIGN,.variable = number,.source = variable->default_val);
	}
	land_all(listing, add_scope(listing, block->label, false, block->body));
}

/* Returns the jump to the end of the IF. */
static int
add_branch(Listing *listing, PLpgSQL_expr *test, List *body)
{
	int			skip = ADD(.kind = STEP_JUMP_UNLESS,.source = test);
	int			end;

	add_statements(listing, body);
	end = ADD(.kind = STEP_JUMP);
	land(listing, skip);
	return end;
}

static void
add_if(Listing *listing, PLpgSQL_stmt_if *statement)
{
	List	   *ends = list_make1_int(add_branch(listing, statement->cond, statement->then_body));
	ListCell   *cell;

	foreach(cell, statement->elsif_list)
	{
		PLpgSQL_if_elsif *branch = lfirst(cell);

		ends = lappend_int(ends, add_branch(listing, branch->cond, branch->stmts));
	}
	add_statements(listing, statement->else_body);
	land_all(listing, ends);
}

/* A loop that starts each round with "head", which jumps when there is none. */
static void
add_loop(Listing *listing, const Step *head, const char *label, List *body)
{
	int			start = head != NULL ? add(listing, *head) : listing->program->step_count;
	List	   *exits = add_scope(listing, label, true, body);

	ADD(.kind = STEP_JUMP,.jump = start);
	land_all(listing, head != NULL ? lappend_int(exits, start) : exits);
}

static void
add_count(Listing *listing, PLpgSQL_stmt_fori *loop)
{
	PLpgSQL_expr *parts[] = {loop->lower, loop->upper, loop->step};
	int			own = listing->program->variable_count;
	int			first;
	List	   *exits;

	listing->program->variable_count += lengthof(parts);
	for (size_t i = 0; i < lengthof(parts); i++)
		if (parts[i] != NULL)
			ADD(.kind = STEP_ASSIGN,.variable = own + i,.source = parts[i]);
	first = ADD(.kind = STEP_FIRST_NUMBER,.variable = loop->var->dno,.own = own);
	exits = add_scope(listing, loop->label, true, loop->body);
	ADD(.kind = STEP_NEXT_NUMBER,.variable = loop->var->dno,.own = own,.jump = first + 1);
	land_all(listing, lappend_int(exits, first));
}

static void
add_each(Listing *listing, PLpgSQL_stmt_foreach_a *loop)
{
	Step		head = {.kind = STEP_NEXT_ITEM,.variable = loop->varno,.own = listing->program->variable_count++};

	if (loop->slice != 0)
		ADD(.kind = STEP_LEAVE);
	ADD(.kind = STEP_FIRST_ITEM,.variable = head.variable,.own = head.own,.source = loop->expr);
	add_loop(listing, &head, loop->label, loop->body);
}

static void
add_exit(Listing *listing, PLpgSQL_stmt_exit *exit)
{
	Scope	   *scope = listing->scope;
	List	  **jumps;

	while (scope != NULL &&
		   (exit->label == NULL ? !scope->is_loop : scope->label == NULL || strcmp(scope->label, exit->label) != 0))
		scope = scope->outer;
	if (scope == NULL)			/* The function's name is a label too. */
	{
		ADD(.kind = STEP_LEAVE);
		return;
	}
	jumps = exit->is_exit ? &scope->exits : &scope->continues;
	*jumps = lappend_int(*jumps, ADD(.kind = exit->cond ? STEP_JUMP_IF : STEP_JUMP,.source = exit->cond));
}

static void
add_return(Listing *listing, PLpgSQL_stmt_return *statement)
{
	int			number = statement->retvarno;

	if (number >= 0 || statement->expr != NULL)
		ADD(.kind = STEP_RETURN,.variable = number,.source = number >= 0 ? NULL : statement->expr);
	else
		ADD(.kind = STEP_LEAVE);
}

static void
add_statement(Listing *listing, PLpgSQL_stmt *statement)
{
	PLpgSQL_stmt *outer = listing->statement;

	check_stack_depth();
	listing->statement = statement;
	switch (statement->cmd_type)
	{
		case PLPGSQL_STMT_BLOCK:
			add_block(listing, (PLpgSQL_stmt_block *) statement);
			break;
		case PLPGSQL_STMT_ASSIGN:
			{
				PLpgSQL_stmt_assign *assign = (PLpgSQL_stmt_assign *) statement;
				bool		field = listing->program->function->datums[assign->varno]->dtype == PLPGSQL_DTYPE_RECFIELD;

				ADD(.kind = field ? STEP_ASSIGN_FIELD : STEP_ASSIGN,.variable = assign->varno,.source = assign->expr);
				break;
			}
		case PLPGSQL_STMT_IF:
			add_if(listing, (PLpgSQL_stmt_if *) statement);
			break;
		case PLPGSQL_STMT_LOOP:
			add_loop(listing, NULL, ((PLpgSQL_stmt_loop *) statement)->label, ((PLpgSQL_stmt_loop *) statement)->body);
			break;
		case PLPGSQL_STMT_WHILE:
			{
				PLpgSQL_stmt_while *loop = (PLpgSQL_stmt_while *) statement;

				add_loop(listing, &(Step) {.kind = STEP_JUMP_UNLESS,.source = loop->cond}, loop->label, loop->body);
				break;
			}
		case PLPGSQL_STMT_FORI:
			add_count(listing, (PLpgSQL_stmt_fori *) statement);
			break;
		case PLPGSQL_STMT_FOREACH_A:
			add_each(listing, (PLpgSQL_stmt_foreach_a *) statement);
			break;
		case PLPGSQL_STMT_EXIT:
			add_exit(listing, (PLpgSQL_stmt_exit *) statement);
			break;
		case PLPGSQL_STMT_RETURN:
			add_return(listing, (PLpgSQL_stmt_return *) statement);
			break;
		case PLPGSQL_STMT_RAISE:
			ADD(.kind = ((PLpgSQL_stmt_raise *) statement)->elog_level == ERROR ? STEP_RAISE : STEP_LEAVE);
			break;
		default:
			ADD(.kind = STEP_LEAVE);
	}
	listing->statement = outer;
}

static void
add_statements(Listing *listing, List *statements)
{
	ListCell   *cell;

	foreach(cell, statements)
		add_statement(listing, lfirst(cell));
}

static bool
leads_to_return(const Step *step, int index, const bool *returns)
{
	switch (step->kind)
	{
		case STEP_RETURN:
			return true;
		case STEP_RAISE:
		case STEP_LEAVE:
			return false;
		case STEP_JUMP:
			return returns[step->jump];
		case STEP_ASSIGN:
		case STEP_ASSIGN_FIELD:
		case STEP_CLEAR:
		case STEP_FIRST_ITEM:
			return returns[index + 1];
		default:
			return returns[index + 1] || returns[step->jump];
	}
}

/* Work that is sure to be dropped is not begun. */
static void
leave_early(Program *program)
{
	bool	   *returns = palloc0(program->step_count * sizeof(bool));

	for (bool changed = true; changed;)
	{
		CHECK_FOR_INTERRUPTS();
		changed = false;
		for (int i = program->step_count - 1; i >= 0; i--)
			if (!returns[i] && leads_to_return(&program->steps[i], i, returns))
				changed = returns[i] = true;
	}
	for (int i = 0; i < program->step_count; i++)
		if (!returns[i] && program->steps[i].kind != STEP_RAISE)
			program->steps[i].kind = STEP_LEAVE;
	pfree(returns);
}

void
direct_list_steps(Program *program)
{
	PLpgSQL_function *function = program->function;
	Listing		listing = {.program = program,.room = 8,.statement = (PLpgSQL_stmt *) function->action};

	program->variable_count = function->ndatums;
	program->steps = palloc(listing.room * sizeof(Step));
	if (function->fn_prokind == PROKIND_FUNCTION && !function->fn_retset && !function->fn_retisdomain &&
		function->fn_is_trigger != PLPGSQL_EVENT_TRIGGER)
		add_statement(&listing, listing.statement);
	add(&listing, (Step) {.kind = STEP_LEAVE});
	leave_early(program);
}
