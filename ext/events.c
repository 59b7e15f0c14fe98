/*
 * events.c
 *	  Show event triggers a change of code that no DDL statement made.
 *
 * Running CREATE OR REPLACE instead would take the CREATE privilege on the
 * schema, and could undo what another session commits meanwhile.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "commands/event_trigger.h"
#include "parser/parser.h"
#include "utils/builtins.h"

#include "plruby.h"

static Node *
create_statement(Oid function)
{
	Datum		sql = DirectFunctionCall1(pg_get_functiondef, ObjectIdGetDatum(function));

	return linitial_node(RawStmt, raw_parser(TextDatumGetCString(sql), RAW_PARSE_DEFAULT))->stmt;
}

/* Call "replace" where CREATE OR REPLACE of the function would do its work. */
void
plruby_replace_as_ddl(Oid function, void (*replace) (Oid function))
{
	Node	   *statement = create_statement(function);
	bool		has_triggers = EventTriggerBeginCompleteQuery();

	PG_TRY();
	{
		ObjectAddress address;

		EventTriggerDDLCommandStart(statement);
		replace(function);
		InvokeObjectPostAlterHook(ProcedureRelationId, function, 0);
		ObjectAddressSet(address, ProcedureRelationId, function);
		EventTriggerCollectSimpleCommand(address, InvalidObjectAddress, statement);
		EventTriggerDDLCommandEnd(statement);
	}
	PG_FINALLY();
	{
		if (has_triggers)
			EventTriggerEndCompleteQuery();
	}
	PG_END_TRY();
}
