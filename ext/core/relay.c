/*
 * relay.c
 *	  Pass a question on to the handler, holding the GIL.
 *
 * CFFI releases the GIL around every call into C.  A question can run a
 * plpython function, in a domain's check, and plpython never takes the GIL:
 * it assumes that it has it.
 */
#include <Python.h>

#include "api.h"
#include "relay.h"

const char *
plruby_relay_select(const PlrubyRequest *request, const char *sql, int nargs, char **args)
{
	PyGILState_STATE gil = PyGILState_Ensure();
	const char *answer = request->select(sql, nargs, args);

	PyGILState_Release(gil);
	return answer;
}

const char *
plruby_relay_describe(const PlrubyRequest *request, const char *sql,
					  int ntypes, unsigned int *types, int with_tree)
{
	PyGILState_STATE gil = PyGILState_Ensure();
	const char *answer = request->describe(sql, ntypes, types, with_tree);

	PyGILState_Release(gil);
	return answer;
}
