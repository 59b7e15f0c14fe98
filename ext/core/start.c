/*
 * start.c
 *	  Start Python, unless plpython has, and import the compiler.
 *
 * CFFI would do both on the first call, but with the server's environment and
 * sys.path, and with tracebacks on stderr for error reports.
 */
#include <Python.h>

extern int	plruby_core_attach(void);
extern const char *plruby_core_start(const char *home, const char *packages);

static char failure[1024];

static const char *
start_interpreter(const char *home)
{
	PyPreConfig preconfig;
	PyConfig	config;
	PyStatus	status;

	PyPreConfig_InitIsolatedConfig(&preconfig);
	preconfig.utf8_mode = 1;
	status = Py_PreInitialize(&preconfig);
	if (PyStatus_Exception(status))
		return status.err_msg;

	PyConfig_InitIsolatedConfig(&config);
	config.site_import = 0;
	config.write_bytecode = 0;
	status = PyConfig_SetBytesString(&config, &config.home, home);
	if (!PyStatus_Exception(status))
		status = Py_InitializeFromConfig(&config);
	PyConfig_Clear(&config);
	return PyStatus_Exception(status) ? status.err_msg : NULL;
}

/* Clear the current Python exception, and give its text. */
static const char *
take_exception(void)
{
	PyObject   *type,
			   *value,
			   *traceback,
			   *repr;
	const char *text;

	PyErr_Fetch(&type, &value, &traceback);
	PyErr_NormalizeException(&type, &value, &traceback);
	repr = value ? PyObject_Repr(value) : NULL;
	text = repr ? PyUnicode_AsUTF8(repr) : NULL;
	snprintf(failure, sizeof(failure), "%s", text ? text : "CFFI could not be started");
	PyErr_Clear();
	Py_XDECREF(repr);
	Py_XDECREF(type);
	Py_XDECREF(value);
	Py_XDECREF(traceback);
	return failure;
}

static int
import(const char *name)
{
	PyObject   *module = PyImport_ImportModule(name);

	Py_XDECREF(module);
	return module != NULL;
}

/*
 * plpython may share the interpreter, so our directory leaves sys.path again
 * once the packages in it are imported.
 */
static const char *
import_compiler(const char *packages)
{
	PyObject   *path = PySys_GetObject("path");
	PyObject   *directory = PyUnicode_DecodeFSDefault(packages);
	const char *result = NULL;

	if (path == NULL || directory == NULL || PyList_Insert(path, 0, directory) != 0)
		result = take_exception();
	else
	{
		if (!import("_cffi_backend") || plruby_core_attach() != 0 ||
			!import("plx_py.embed.core"))
			result = take_exception();
		if (PySequence_DelItem(path, 0) != 0)
			result = take_exception();
	}
	Py_XDECREF(directory);
	return result;
}

/* Give NULL, or the reason for a failure. */
const char *
plruby_core_start(const char *home, const char *packages)
{
	static const char *broken = NULL;
	const char *result;
	PyGILState_STATE gil;

	if (Py_Version >> 16 != PY_VERSION_HEX >> 16)
	{
		snprintf(failure, sizeof(failure),
				 "plruby was built for Python %d.%d, but the server has loaded Python %lu.%lu",
				 PY_MAJOR_VERSION, PY_MINOR_VERSION, Py_Version >> 24, (Py_Version >> 16) & 0xff);
		return failure;
	}

	/* An interpreter that failed half-way cannot be started a second time. */
	if (broken == NULL && !Py_IsInitialized())
		broken = start_interpreter(home);
	if (broken != NULL)
		return broken;

	gil = PyGILState_Ensure();
	result = import_compiler(packages);
	PyGILState_Release(gil);
	return result;
}
