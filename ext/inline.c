/*
 * inline.c
 *	  Plan a query as if the functions that it calls were written in it.
 *
 * A stored form may carry its body as one SELECT: see plx_py/optimize/inline/.
 * With plruby.inline on, a planner hook puts that in the place of each call that
 * the server would inline if the function were in SQL.  No Python runs.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "catalog/pg_class.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_statistic_ext.h"
#include "catalog/pg_type.h"
#include "commands/proclang.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "rewrite/rewriteManip.h"
#include "tcop/tcopprot.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "plruby.h"

#define NOTE "-- Inline: "

/* The server's own limit on the cost of an argument that is evaluated more than once. */
#define MOST_OPERATORS 10

bool		plruby_inline = false;

static planner_hook_type next_planner = NULL;

typedef struct Inlining
{
	Oid			language;
	Query	   *query;			/* the one whose expressions are at hand */
	List	   *active;			/* the functions whose bodies are */
	List	   *inlined;
} Inlining;

typedef struct Substitution
{
	List	   *arguments;
	int			depth;			/* of subqueries */
} Substitution;

static Node *inline_calls(Node *node, Inlining *state);

/* The Ruby's lines all start otherwise, so it cannot forge the note. */
static char *
inline_sql(const char *code)
{
	for (const char *line = code; line != NULL; line = strchr(line, '\n'))
	{
		line += strspn(line, " \t\r\n");
		if (strncmp(line, NOTE, strlen(NOTE)) == 0)
			return pnstrdup(line + strlen(NOTE), strcspn(line + strlen(NOTE), "\r\n"));
	}
	return NULL;
}

/* An inlined call would no longer match an index, a partition key or statistics on that call. */
static bool
has_planner_dependents(Oid function)
{
	Relation	relation = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple	tuple;
	bool		found = false;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(ProcedureRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(function));
	scan = systable_beginscan(relation, DependReferenceIndexId, true, NULL, lengthof(keys), keys);
	while (!found && HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_depend dependent = (Form_pg_depend) GETSTRUCT(tuple);

		found = dependent->classid == StatisticExtRelationId ||
			(dependent->classid == RelationRelationId && dependent->objsubid == 0);
	}
	systable_endscan(scan);
	table_close(relation, AccessShareLock);
	return found;
}

/* Why a function is not inlined, whatever its body; or NULL. */
static const char *
obstacle(Oid function, HeapTuple tuple)
{
	Form_pg_proc proc = (Form_pg_proc) GETSTRUCT(tuple);

	if (proc->prosecdef)
		return "it is SECURITY DEFINER";
	if (!heap_attisnull(tuple, Anum_pg_proc_proconfig, NULL))
		return "it has a SET clause";
	if (proc->proretset && proc->proisstrict)
		return "it returns a set, and is STRICT";
	if (FmgrHookIsNeeded(function))
		return "another extension watches its calls";
	if (has_planner_dependents(function))
		return "an index, a partition key or statistics depend on it";
	return NULL;
}

/* A listing that ends in the note, with a word on what stands in the way all the same. */
char *
plruby_with_inlining_verdict(char *listing, Oid function, HeapTuple tuple)
{
	const char *reason = inline_sql(listing) ? obstacle(function, tuple) : NULL;

	return reason ? psprintf("%s\n-- Not inlined: %s", listing, reason) : listing;
}

static bool
may_execute(Oid function)
{
#if PG_VERSION_NUM >= 160000
	return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#else
	return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

typedef struct Parsing
{
	Oid			function;
	const char *sql;
} Parsing;

static void
name_function(void *argument)
{
	Parsing    *parsing = argument;
	int			position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(parsing->sql);
	}
	errcontext("plruby function %s during inlining", format_procedure(parsing->function));
}

/* The body as one rewritten SELECT that changes and locks nothing, or NULL. */
static Query *
parsed_body(Form_pg_proc proc, const char *sql)
{
	Parsing		parsing = {proc->oid, sql};
	ErrorContextCallback callback = {.previous = error_context_stack,.callback = name_function,.arg = &parsing};
	List	   *statements;
	List	   *queries = NIL;
	Query	   *query;

	error_context_stack = &callback;
	statements = pg_parse_query(sql);
	if (list_length(statements) == 1 && IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt))
#if PG_VERSION_NUM >= 150000
		queries = pg_analyze_and_rewrite_fixedparams(linitial(statements), sql, proc->proargtypes.values,
													 proc->pronargs, NULL);
#else
		queries = pg_analyze_and_rewrite(linitial(statements), sql, proc->proargtypes.values,
										 proc->pronargs, NULL);
#endif
	error_context_stack = callback.previous;
	if (list_length(queries) != 1)
		return NULL;
	query = linitial(queries);
	if (query->commandType != CMD_SELECT || query->hasModifyingCTE || query->rowMarks != NIL ||
		contain_volatile_functions((Node *) query))
		return NULL;
	/* Each query of a VOLATILE function sees what its caller has changed so far. */
	if (proc->provolatile == PROVOLATILE_VOLATILE && (query->hasSubLinks || query->rtable != NIL))
		return NULL;
	return query;
}

static Node *
substitute(Node *node, Substitution *state)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXTERN)
	{
		int			index = ((Param *) node)->paramid - 1;
		Node	   *argument = copyObjectImpl(list_nth(state->arguments, index));

		IncrementVarSublevelsUp(argument, state->depth, 0);
		return argument;
	}
	if (IsA(node, Query))
	{
		state->depth++;
		node = (Node *) query_tree_mutator((Query *) node, substitute, state, 0);
		state->depth--;
		return node;
	}
	return expression_tree_mutator(node, substitute, state);
}

static bool
is_plain(Node *argument)
{
	argument = strip_implicit_coercions(argument);
	return IsA(argument, Var) || IsA(argument, Const) || IsA(argument, Param);
}

static Node *
substituted(Node *body, List *arguments)
{
	Substitution state = {arguments, 0};

	return substitute(body, &state);
}

/* Whether the body may evaluate them any number of times, or inside a subquery. */
static bool
are_repeatable(List *arguments, bool in_subquery)
{
	ListCell   *cell;

	if (contain_volatile_functions((Node *) arguments) || contain_subplans((Node *) arguments) ||
		expression_returns_set((Node *) arguments))
		return false;
	foreach(cell, arguments)
	{
		QualCost	cost;

		if (is_plain(lfirst(cell)))
			continue;
		if (in_subquery)
			return false;
		cost_qual_eval_node(&cost, lfirst(cell), NULL);
		if (cost.startup + cost.per_tuple > MOST_OPERATORS * cpu_operator_cost)
			return false;
	}
	return true;
}

/* What a STRICT function gives: NULL if any argument is. */
static Node *
unless_null(Node *body, List *arguments)
{
	CaseExpr   *whole = makeNode(CaseExpr);
	ListCell   *cell;

	whole->casetype = exprType(body);
	whole->casecollid = exprCollation(body);
	whole->defresult = (Expr *) body;
	whole->location = -1;
	foreach(cell, arguments)
	{
		NullTest   *test = makeNode(NullTest);
		CaseWhen   *when = makeNode(CaseWhen);

		test->arg = copyObjectImpl(lfirst(cell));
		test->nulltesttype = IS_NULL;
		test->location = -1;
		when->expr = (Expr *) test;
		when->result = (Expr *) makeNullConst(whole->casetype, -1, whole->casecollid);
		when->location = -1;
		whole->args = lappend(whole->args, when);
	}
	return arguments == NIL ? body : (Node *) whole;
}

/* The planner must not compute with a constant argument before it knows that no other is NULL. */
static List *
each_unless_null(List *arguments)
{
	List	   *held = NIL;
	ListCell   *cell;

	foreach(cell, arguments)
		held = lappend(held, contain_var_clause(lfirst(cell)) ? lfirst(cell) : unless_null(lfirst(cell), arguments));
	return held;
}

static Node *
in_collation(Node *body, Oid collation)
{
	CollateExpr *collated;

	if (!OidIsValid(collation) || exprCollation(body) == collation)
		return body;
	collated = makeNode(CollateExpr);
	collated->arg = (Expr *) body;
	collated->collOid = collation;
	collated->location = -1;
	return (Node *) collated;
}

/*
 * plpgsql evaluates a query without FROM as an expression, which can have no
 * subquery; and two subqueries never match as a GROUP BY needs them to.
 */
static bool
takes_subqueries(Query *query)
{
	return query->rtable != NIL && query->groupClause == NIL && query->groupingSets == NIL;
}

static Node *
as_expression(FuncExpr *call, Form_pg_proc proc, Query *body, List *arguments, Query *caller)
{
	Node	   *value = body->targetList ? (Node *) linitial_node(TargetEntry, body->targetList)->expr : NULL;

	if (list_length(body->targetList) != 1 || exprType(value) != call->funcresulttype ||
		body->rtable != NIL || body->cteList != NIL || body->jointree->quals != NULL || body->hasAggs ||
		body->hasWindowFuncs || body->hasTargetSRFs || body->groupingSets != NIL || body->havingQual != NULL ||
		body->limitCount != NULL || body->limitOffset != NULL || (body->hasSubLinks && !takes_subqueries(caller)))
		return NULL;
	if (!are_repeatable(arguments, body->hasSubLinks))
		return NULL;
	value = substituted(value, proc->proisstrict ? each_unless_null(arguments) : arguments);
	caller->hasSubLinks |= body->hasSubLinks;
	return in_collation(proc->proisstrict ? unless_null(value, arguments) : value, call->funccollid);
}

/* Whether the query's columns are exactly the function's, as they may not be after a migration. */
static bool
has_columns_of(FuncExpr *call, Query *body)
{
	TupleDesc	columns = NULL;
	TypeFuncClass class = get_expr_result_type((Node *) call, NULL, &columns);
	int			count = 0;
	ListCell   *cell;

	if (class == TYPEFUNC_SCALAR)
	{
		columns = CreateTemplateTupleDesc(1);
		TupleDescInitEntry(columns, 1, NULL, call->funcresulttype, -1, 0);
		TupleDescInitEntryCollation(columns, 1, call->funccollid);
	}
	else if (class != TYPEFUNC_COMPOSITE)
		return false;
	foreach(cell, body->targetList)
	{
		Node	   *value = (Node *) lfirst_node(TargetEntry, cell)->expr;
		Form_pg_attribute column;

		if (lfirst_node(TargetEntry, cell)->resjunk)
			continue;
		if (count == columns->natts)
			return false;
		column = TupleDescAttr(columns, count++);
		if (column->atttypid != exprType(value) || column->attcollation != exprCollation(value) ||
			(column->atttypmod >= 0 && column->atttypmod != exprTypmod(value)))
			return false;
	}
	return count == columns->natts;
}

/* An expression for a call, or for one that gives a set a Query.  NULL to leave the call. */
static Node *
inlined(FuncExpr *call, Inlining *state)
{
	HeapTuple	tuple;
	Form_pg_proc proc;
	bool		isnull;
	char	   *sql;
	Query	   *body;
	List	   *arguments;
	Node	   *result;

	if (call->funcid < FirstNormalObjectId || call->funcformat != COERCE_EXPLICIT_CALL ||
		(OidIsValid(call->inputcollid) && call->inputcollid != DEFAULT_COLLATION_OID) ||
		list_member_oid(state->active, call->funcid))
		return NULL;
	tuple = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(call->funcid));
	if (!HeapTupleIsValid(tuple) || (proc = (Form_pg_proc) GETSTRUCT(tuple))->prolang != state->language)
		return NULL;
	sql = inline_sql(TextDatumGetCString(SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_prosrc, &isnull)));
	if (sql == NULL || !may_execute(call->funcid) || obstacle(call->funcid, tuple) != NULL ||
		(body = parsed_body(proc, sql)) == NULL)
		return NULL;

	arguments = expand_function_arguments(call->args, false, call->funcresulttype, tuple);
	if (!call->funcretset)
		result = as_expression(call, proc, body, arguments, state->query);
	else
		result = has_columns_of(call, body) && are_repeatable(arguments, false) ?
			substituted((Node *) body, arguments) : NULL;
	if (result == NULL)
		return NULL;
	state->inlined = list_append_unique_oid(state->inlined, call->funcid);
	state->active = lappend_oid(state->active, call->funcid);
	result = inline_calls(result, state);
	state->active = list_delete_last(state->active);
	return result;
}

static void
inline_into_from(RangeTblEntry *entry, Inlining *state)
{
	RangeTblFunction *function = list_length(entry->functions) == 1 ? linitial(entry->functions) : NULL;
	FuncExpr   *call = function && IsA(function->funcexpr, FuncExpr) ? (FuncExpr *) function->funcexpr : NULL;
	Node	   *query = call && call->funcretset && !entry->funcordinality ? inlined(call, state) : NULL;

	if (query == NULL)
		return;
	entry->rtekind = RTE_SUBQUERY;
	entry->subquery = castNode(Query, query);
	entry->security_barrier = false;
	entry->functions = NIL;
}

static Node *
inline_calls(Node *node, Inlining *state)
{
	Node	   *result;

	if (node == NULL)
		return NULL;
	if (IsA(node, Query))
	{
		Query	   *outer = state->query;
		ListCell   *cell;

		state->query = makeNode(Query);
		*state->query = *(Query *) node;
		query_tree_mutator(state->query, inline_calls, state, QTW_DONT_COPY_QUERY);
		foreach(cell, state->query->rtable)
			if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_FUNCTION)
				inline_into_from(lfirst(cell), state);
		result = (Node *) state->query;
		state->query = outer;
		return result;
	}
	node = expression_tree_mutator(node, inline_calls, state);
	if (IsA(node, FuncExpr) && !((FuncExpr *) node)->funcretset &&
		(result = inlined((FuncExpr *) node, state)) != NULL)
		return result;
	return node;
}

/* A plan that is kept must not outlive a function's body, nor the user's right to call it. */
static PlannedStmt *
plan_with_inlining(Query *query, const char *text, int options, ParamListInfo parameters)
{
	Inlining	state = {.language = plruby_inline ? get_language_oid("plruby", true) : InvalidOid};
	PlannedStmt *plan;
	ListCell   *cell;

	if (OidIsValid(state.language))
		query = castNode(Query, inline_calls((Node *) query, &state));
	plan = (next_planner ? next_planner : standard_planner) (query, text, options, parameters);
	foreach(cell, state.inlined)
	{
		PlanInvalItem *item = makeNode(PlanInvalItem);

		item->cacheId = PROCOID;
		item->hashValue = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(lfirst_oid(cell)));
		plan->invalItems = lappend(plan->invalItems, item);
		plan->dependsOnRole = true;
	}
	return plan;
}

void
plruby_watch_planner(void)
{
	next_planner = planner_hook;
	planner_hook = plan_with_inlining;
}
