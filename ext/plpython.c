/*
 * plpython.c
 *	  Let plpython start the interpreter that it shares with the compiler.
 *
 * plpython crashes in an interpreter that it did not start, so wherever it
 * could be used later, it has to go first.  It starts Python with the server's
 * environment, and Python ends the process if that does not suit it.
 */
#include "postgres.h"

#include <dlfcn.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fmgr.h"
#include "miscadmin.h"
#include "nodes/parsenodes.h"

#include "plruby.h"

/* Copies of the environment's entries that Python reads, as NAME=VALUE. */
static List *
python_variables(void)
{
	List	   *variables = NIL;

	for (char **entry = environ; *entry != NULL; entry++)
		if (strncmp(*entry, "PYTHON", strlen("PYTHON")) == 0 && strchr(*entry, '=') != NULL)
			variables = lappend(variables, pstrdup(*entry));
	return variables;
}

static void
set_variables(List *variables, bool present)
{
	ListCell   *cell;

	foreach(cell, variables)
	{
		char	   *entry = lfirst(cell);
		char	   *equals = strchr(entry, '=');

		*equals = '\0';
		if (present)
			setenv(entry, equals + 1, 1);
		else
			unsetenv(entry);
		*equals = '=';
	}
}

/* Registered last and so run first, to keep a child from the backend's clean-up. */
static void
exit_at_once(void)
{
	_exit(EXIT_FAILURE);
}

static void
start_in_child(const char *plpython)
{
	struct rlimit no_core = {0};
	void	   *library;
	void		(*initialize) (void);

	if (atexit(exit_at_once) != 0)
		exit_at_once();
	setrlimit(RLIMIT_CORE, &no_core);
	close(STDERR_FILENO);
	library = dlopen(plpython, RTLD_NOW | RTLD_GLOBAL);
	initialize = library ? (void (*) (void)) dlsym(library, "Py_Initialize") : NULL;
	if (initialize != NULL)
		initialize();
	_exit(EXIT_SUCCESS);
}

/* Only Python knows which environments it can start in, so try it in a copy of this process. */
static bool
python_starts(const char *plpython)
{
	sigset_t	all;
	sigset_t	before;
	pid_t		child;
	int			status = -1;

	fflush(NULL);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	if ((child = fork()) == 0)
		start_in_child(plpython);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (child < 0)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				 errmsg("could not fork a process to try Python's environment: %m")));
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	return status == 0;
}

/*
 * Variables that Python cannot start with, such as a stale PYTHONHOME, are set
 * aside meanwhile.  Usable ones stay, since plpython's functions may need them.
 *
 * Starting Python replaces a "C" LC_CTYPE by a UTF-8 one, which would change
 * what upper() gives for the rest of the session.
 */
void
plruby_let_plpython_start(void)
{
	char	   *path = psprintf("%s/plpython3.so", pkglib_path);
	List	   *volatile variables = python_variables();
	char	   *ctype;
	InlineCodeBlock *block;

	if (access(path, F_OK) != 0)
		return;

	block = makeNode(InlineCodeBlock);
	block->source_text = "pass";
	block->atomic = true;
	ctype = pstrdup(setlocale(LC_CTYPE, NULL));
	if (variables != NIL && !python_starts(path))
	{
		ereport(LOG,
				(errmsg("plruby ignores the server's PYTHON environment variables"),
				 errdetail("Python cannot start with them.")));
		set_variables(variables, false);
	}
	PG_TRY();
	{
		PGFunction	handler;

		handler = (PGFunction) load_external_function(path, "plpython3_inline_handler",
													  true, NULL);
		DirectFunctionCall1(handler, PointerGetDatum(block));
	}
	PG_FINALLY();
	{
		setlocale(LC_CTYPE, ctype);
		setenv("LC_CTYPE", ctype, 1);
		set_variables(variables, true);
	}
	PG_END_TRY();
}
