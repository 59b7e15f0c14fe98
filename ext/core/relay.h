/*
 * How Python asks the handler a question.  CFFI reads this file too.
 */
const char *plruby_relay_select(const PlrubyRequest *request, const char *sql,
								int nargs, char **args);
const char *plruby_relay_describe(const PlrubyRequest *request, const char *sql,
								  int ntypes, unsigned int *types, int with_tree);
