/*
 * A server built against glibc 2.25 or older, as conda-forge's is, has headers
 * that ask for this file.  Its contents have since moved to <locale.h>.
 */
#include <locale.h>
