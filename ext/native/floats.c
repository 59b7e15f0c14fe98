/*
 * floats.c
 *	  Rounding Floats, and the checks of Math.
 */
#include "postgres.h"

#include <math.h>

#include "utils/float.h"

#include "native.h"

NATIVE(flo_within)
{
	double		x = PG_GETARG_FLOAT8(0);

	return x >= PG_GETARG_FLOAT8(1) && x <= PG_GETARG_FLOAT8(2) ? Float8GetDatum(x) : BY_TWIN;
}

NATIVE(flo_sqrt)
{
	return PG_GETARG_FLOAT8(0) > 0 ? Float8GetDatum(sqrt(PG_GETARG_FLOAT8(0))) : BY_TWIN;
}

NATIVE(flo_pow_int)
{
	double		base = PG_GETARG_FLOAT8(0);

	return PG_GETARG_INT64(1) == 2 ? Float8GetDatum(float8_mul(base, base)) : BY_TWIN;
}

NATIVE(flo_nearest)
{
	PG_RETURN_FLOAT8(round(PG_GETARG_FLOAT8(0)));
}

NATIVE(flo_to_i)
{
	return fabs(PG_GETARG_FLOAT8(0)) < 9e18 ? Int64GetDatum((int64) PG_GETARG_FLOAT8(0)) : BY_TWIN;
}

/* The usual mode, at sizes where scaling by a power of ten loses nothing that Ruby would keep. */
NATIVE(flo_round)
{
	static const double factors[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
	double		x = PG_GETARG_FLOAT8(0);
	double		size = fabs(x);
	int64		digits = PG_GETARG_INT64(1);
	Span		mode = SPAN_ARG(2);
	double		whole;

	if (digits < 1 || digits > 8 || !(size >= 0.1 && size <= 1e10) ||
		SPAN_SIZE(mode) != strlen("half_up") || memcmp(mode.start, "half_up", SPAN_SIZE(mode)) != 0)
		return BY_TWIN;
	whole = round(size * factors[digits]);
	if ((whole + 0.5) / factors[digits] <= size)
		whole++;
	PG_RETURN_FLOAT8(copysign(whole, x) / factors[digits]);
}
