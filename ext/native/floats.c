/*
 * floats.c
 *	  Rounding Floats and BigDecimals, powers, and the checks of Math.
 */
#include "postgres.h"

#include <math.h>

#include "common/int.h"
#include "utils/float.h"
#include "utils/fmgrprotos.h"
#include "utils/numeric.h"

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

static Datum
power_of(FunctionCallInfo fcinfo, double base, double exponent)
{
	double		result = pow(base, exponent);

	return base > 0 && isfinite(exponent) && isnormal(result) ? Float8GetDatum(result) : BY_TWIN;
}

NATIVE(flo_pow_int)
{
	double		base = PG_GETARG_FLOAT8(0);

	if (PG_GETARG_INT64(1) == 2)
		PG_RETURN_FLOAT8(float8_mul(base, base));
	return power_of(fcinfo, base, (double) PG_GETARG_INT64(1));
}

NATIVE(flo_pow)
{
	return power_of(fcinfo, PG_GETARG_FLOAT8(0), PG_GETARG_FLOAT8(1));
}

NATIVE(flo_div)
{
	double		divisor = PG_GETARG_FLOAT8(1);

	return divisor != 0 ? Float8GetDatum(float8_div(PG_GETARG_FLOAT8(0), divisor)) : BY_TWIN;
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

NATIVE(flo_to_d)
{
	char	   *printed = plain_float_text(PG_GETARG_FLOAT8(0));
	char	   *at;

	if (printed == NULL)
		return BY_TWIN;
	at = printed + strspn(printed, "-0.");
	for (int digits = 0; *at != '\0' && digits < 16; at++)
		digits += *at != '.';
	*at = '\0';
	return DirectFunctionCall1(numeric_trim_scale,
		DirectFunctionCall3(numeric_in, CStringGetDatum(printed), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

NATIVE(dec_to_i)
{
	if (numeric_is_nan(PG_GETARG_NUMERIC(0)) || numeric_is_inf(PG_GETARG_NUMERIC(0)))
		return BY_TWIN;
	return DirectFunctionCall1(numeric_int8, DirectFunctionCall2(numeric_trunc, PG_GETARG_DATUM(0), Int32GetDatum(0)));
}

static int
compared(Datum number, int64 other)
{
	return DatumGetInt32(DirectFunctionCall2(numeric_cmp, number, NumericGetDatum(int64_to_numeric(other))));
}

/* Whether it is a whole number of 0 to 1,000, with no decimal places. */
static bool
is_small(Datum number, int64 *value)
{
	if (compared(number, 0) < 0 || compared(number, 1000) > 0 ||
		DatumGetInt32(DirectFunctionCall1(numeric_scale, number)) != 0)
		return false;
	*value = DatumGetInt64(DirectFunctionCall1(numeric_int8, number));
	return true;
}

NATIVE(big_pow)
{
	int64		base;
	int64		exponent;
	int64		result = 1;

	if (!is_small(PG_GETARG_DATUM(0), &base) || !is_small(PG_GETARG_DATUM(1), &exponent))
		return BY_TWIN;
	while (exponent-- > 0)
		if (pg_mul_s64_overflow(result, base, &result))
			return BY_TWIN;
	PG_RETURN_NUMERIC(int64_to_numeric(result));
}
