/*
 * borrow.c
 *	  Copy an expression that plpgsql has planned, to read a frame's variables.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_language.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/execExpr.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "../plruby.h"
#include "direct.h"

typedef struct Copying
{
	Program    *program;
	bool		failed;
} Copying;

static Param *
variable_node(const Program *program, int number)
{
	const Variable *variable = &program->frame->variables[number];
	Param	   *param = makeNode(Param);

	param->paramkind = PARAM_EXEC;
	param->paramid = number;
	param->paramtype = variable->type;
	param->paramtypmod = variable->typmod;
	param->location = -1;
	return param;
}

/* The OUT parameters together, or NULL. */
static Node *
outputs_node(const Program *program, const PLpgSQL_row *outputs, FunctionCallInfo fcinfo)
{
	RowExpr    *row = makeNode(RowExpr);
	TupleDesc	columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE || columns->natts != outputs->nfields)
		return NULL;
	row->row_typeid = RECORDOID;
	row->location = -1;
	for (int i = 0; i < outputs->nfields; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);
		Param	   *output = variable_node(program, outputs->varnos[i]);

		if (output->paramtype != column->atttypid || output->paramtype == RECORDOID)
			return NULL;
		output->paramcollid = column->attcollation;
		row->args = lappend(row->args, output);
		row->colnames = lappend(row->colnames, makeString(pstrdup(NameStr(column->attname))));
	}
	return (Node *) row;
}

/* What reads one of plpgsql's datums.  Its type is InvalidOid if nothing can. */
static Node *
datum_node(const Program *program, int number)
{
	PLpgSQL_recfield *datum = (PLpgSQL_recfield *) program->function->datums[number];
	FieldSelect *field;
	TupleDesc	row;

	if (datum->dtype != PLPGSQL_DTYPE_RECFIELD)
		return (Node *) variable_node(program, number);

	field = makeNode(FieldSelect);
	field->arg = (Expr *) variable_node(program, datum->recparentno);
	if (!OidIsValid(exprType((Node *) field->arg)) || exprType((Node *) field->arg) == RECORDOID)
		return (Node *) field;
	row = lookup_rowtype_tupdesc(exprType((Node *) field->arg), -1);
	for (int i = 0; i < row->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(row, i);

		if (column->attisdropped || strcmp(NameStr(column->attname), datum->fieldname) != 0)
			continue;
		field->fieldnum = column->attnum;
		field->resulttype = column->atttypid;
		field->resulttypmod = column->atttypmod;
		field->resultcollid = column->attcollation;
	}
	ReleaseTupleDesc(row);
	return (Node *) field;
}

/*
 * A variable of type record is only ever given a ROW(), whose fields are f1, f2
 * and so on.  The executor checks that the field has the type that was planned.
 */
static void
select_by_number(FieldSelect *field, const PLpgSQL_recfield *datum, const Param *planned)
{
	char		rest;

	if (sscanf(datum->fieldname, "f%3hd%c", &field->fieldnum, &rest) != 1 || field->fieldnum < 1)
		return;
	field->resulttype = planned->paramtype;
	field->resulttypmod = planned->paramtypmod;
}

/* Of a copy of the plan's expression, since plpgsql may drop the plan while the frame lives. */
static Node *
copy_node(Node *node, Copying *copying)
{
	if (node != NULL && IsA(node, Param))
	{
		Param	   *param = (Param *) node;

		node = param->paramkind == PARAM_EXTERN ? datum_node(copying->program, param->paramid - 1) : NULL;
		if (node != NULL && IsA(node, FieldSelect) && exprType((Node *) ((FieldSelect *) node)->arg) == RECORDOID)
			select_by_number((FieldSelect *) node,
							 (PLpgSQL_recfield *) copying->program->function->datums[param->paramid - 1], param);
		if (exprType(node) != param->paramtype)
			copying->failed = true;
		else
			exprSetCollation(node, param->paramcollid);
		return node;
	}
	return expression_tree_mutator(node, copy_node, copying);
}

/*
 * An author's function may print or write, whatever its volatility, so it must
 * not run twice.  The server's own are taken at their word, as its planner does.
 */
static bool
function_has_effects(Oid function, void *unused)
{
	HeapTuple	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	Form_pg_proc proc;
	bool		effects;

	if (!HeapTupleIsValid(tuple))
		return true;
	proc = (Form_pg_proc) GETSTRUCT(tuple);
	effects = (proc->provolatile == PROVOLATILE_VOLATILE && function != F_CLOCK_TIMESTAMP) ||
		(proc->prolang != INTERNALlanguageId && proc->prolang != ClanguageId &&
		 proc->pronamespace != PG_CATALOG_NAMESPACE && proc->pronamespace != get_namespace_oid("plruby", true));
	ReleaseSysCache(tuple);
	return effects;
}

static bool
has_effects(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	return IsA(node, CoerceToDomain) || check_functions_in_node(node, function_has_effects, NULL) ||
		expression_tree_walker(node, has_effects, NULL);
}

/* The conversion that plpgsql would make of the value, or NULL.  It has its own ways with rows. */
static Node *
converted(Node *node, Oid type, int32 typmod)
{
	Oid			own = exprType(node);

	if (own == type && type != RECORDOID && (typmod == -1 || typmod == exprTypmod(node)))
		return node;
	if (!OidIsValid(own) || !OidIsValid(type) || own == UNKNOWNOID || type_is_rowtype(own) || type_is_rowtype(type))
		return NULL;
	return coerce_to_target_type(NULL, node, own, type, typmod, COERCION_PLPGSQL, COERCE_IMPLICIT_CAST, -1);
}

/* The array that an append or an assignment to an element starts from, or NULL. */
static Node *
changed_array(Node *node)
{
	Oid			function = InvalidOid;
	List	   *arguments = NIL;

	if (IsA(node, SubscriptingRef) && ((SubscriptingRef *) node)->refassgnexpr != NULL)
		return (Node *) ((SubscriptingRef *) node)->refexpr;
	if (IsA(node, FuncExpr))
	{
		function = ((FuncExpr *) node)->funcid;
		arguments = ((FuncExpr *) node)->args;
	}
	else if (IsA(node, OpExpr))
	{
		function = ((OpExpr *) node)->opfuncid;
		arguments = ((OpExpr *) node)->args;
	}
	return function == F_ARRAY_APPEND ? linitial(arguments) : function == F_ARRAY_PREPEND ? lsecond(arguments) : NULL;
}

static Node *
for_variable(Program *program, int number, Node *node, Borrowed *borrowed)
{
	const Variable *variable = &program->frame->variables[number];
	Param	   *array;

	if (variable->type == RECORDOID)
		return IsA(node, RowExpr) && exprType(node) == RECORDOID ? node : NULL;
	if ((node = converted(node, variable->type, variable->typmod)) == NULL)
		return NULL;
	array = (Param *) changed_array(node);
	if (variable->is_array && array != NULL && IsA(array, Param) && array->paramid == number)
	{
		array->paramid = program->variable_count;
		borrowed->in_place = true;
	}
	return node;
}

/* The expression as its step needs it, or NULL. */
static Node *
for_step(Program *program, const Step *step, Node *node, Borrowed *borrowed)
{
	switch (step->kind)
	{
		case STEP_ASSIGN:
			return for_variable(program, step->variable, node, borrowed);
		case STEP_ASSIGN_FIELD:
			{
				FieldSelect *field = (FieldSelect *) datum_node(program, step->variable);

				borrowed->field = field->fieldnum;
				return converted(node, field->resulttype, field->resulttypmod);
			}
		case STEP_FIRST_ITEM:
			{
				const Variable *item = &program->frame->variables[step->variable];
				Oid			type = get_element_type(exprType(node));
				int16		length;
				bool		by_value;

				if (!OidIsValid(type) || item->typmod != -1 ||
					(type != item->type && (type != VARCHAROID || item->type != TEXTOID)))
					return NULL;
				get_typlenbyvalalign(type, &length, &by_value, &borrowed->alignment);
				return node;
			}
		case STEP_RETURN:
			if (program->function->fn_is_trigger == PLPGSQL_DML_TRIGGER)
				return (IsA(node, Const) && ((Const *) node)->constisnull) ||
					exprType(node) == program->frame->variables[program->function->new_varno].type ? node : NULL;
			return step->source == NULL && IsA(node, RowExpr) ? node : converted(node, program->function->fn_rettype, -1);
		default:
			return converted(node, BOOLOID, -1);
	}
}

/* The helpers that are written in plpgsql then run directly too. */
static void
redirect_helpers(ExprState *state)
{
	for (int i = 0; i < state->steps_len; i++)
	{
		ExprEvalStep *step = &state->steps[i];
		ExprEvalOp	kind = ExecEvalStepOp(state, step);

		if (kind >= EEOP_FUNCEXPR && kind <= EEOP_FUNCEXPR_STRICT_FUSAGE)
			step->d.func.fn_addr = plruby_helper_address(step->d.func.fn_addr);
	}
}

/* Allocates in the current context, also where it fails. */
Outcome
direct_borrow(Program *program, const Step *step, FunctionCallInfo fcinfo, Borrowed **result)
{
	PLpgSQL_expr *source = step->source;
	Copying		copying = {.program = program};
	Borrowed	borrowed = {0};
	Node	   *node;

	if (source == NULL && program->function->datums[step->variable]->dtype == PLPGSQL_DTYPE_ROW)
		node = outputs_node(program, (PLpgSQL_row *) program->function->datums[step->variable], fcinfo);
	else if (source == NULL)
		node = datum_node(program, step->variable);
	else if (source->plan == NULL)
		return OUTCOME_LATER;
	else if (source->expr_simple_expr == NULL)
		return OUTCOME_LEFT;
	else if (!CachedPlanIsSimplyValid(source->expr_simple_plansource, source->expr_simple_plan, NULL))
		return OUTCOME_LATER;
	else
		node = copy_node(copyObjectImpl(source->expr_simple_expr), &copying);

	if (copying.failed || !OidIsValid(exprType(node)) ||
		(node = for_step(program, step, node, &borrowed)) == NULL || has_effects(node, NULL))
		return OUTCOME_LEFT;

	borrowed.is_mutable = source != NULL && source->expr_simple_mutable;
	if (IsA(node, Const))
		borrowed.constant = (Const *) node;
	else
	{
		borrowed.state = ExecInitExpr((Expr *) node, NULL);
		redirect_helpers(borrowed.state);
	}
	*result = palloc(sizeof(Borrowed));
	**result = borrowed;
	return OUTCOME_DONE;
}
