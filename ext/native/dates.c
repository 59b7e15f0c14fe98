/*
 * dates.c
 *	  The parts of a date, and moving by months.
 */
#include "postgres.h"

#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "native.h"

/* False if the day is infinite, or far from those that applications have. */
static bool
civil(int64 days, int *year, int *month, int *day)
{
	if (days < -700000 || days > 2000000)
		return false;
	j2date((int) days + POSTGRES_EPOCH_JDATE, year, month, day);
	return true;
}

static int64
days_of(Timestamp wall)
{
	return wall / USECS_PER_DAY - (wall % USECS_PER_DAY < 0);
}

NATIVE(time_year)
{
	int			year,
				month,
				day;

	return civil(days_of(PG_GETARG_TIMESTAMP(0)), &year, &month, &day) ? Int64GetDatum(year) : BY_TWIN;
}

NATIVE(time_part)
{
	Span		field = SPAN_ARG(0);
	int64		days = days_of(PG_GETARG_TIMESTAMP(1));
	int			year,
				month,
				day;

	if (TIMESTAMP_NOT_FINITE(PG_GETARG_TIMESTAMP(1)))
		return BY_TWIN;
	if (civil(days, &year, &month, &day))
	{
		if (span_is(field, "month"))
			PG_RETURN_INT64(month);
		if (span_is(field, "day"))
			PG_RETURN_INT64(day);
		if (span_is(field, "dow"))
			PG_RETURN_INT64(j2day((int) days + POSTGRES_EPOCH_JDATE));
	}
	return DirectFunctionCall1(dtoi8, DirectFunctionCall1(dfloor,
		DirectFunctionCall2(timestamp_part, PG_GETARG_DATUM(0), PG_GETARG_DATUM(1))));
}

NATIVE(date_add_months)
{
	int64		months = PG_GETARG_INT64(1);
	int			year,
				month,
				day;

	if (months < -100000 || months > 100000 || !civil(PG_GETARG_DATEADT(0), &year, &month, &day) ||
		(months += year * 12 + month - 1) < 12)
		return BY_TWIN;
	year = (int) (months / 12);
	month = (int) (months % 12) + 1;
	day = Min(day, day_tab[isleap(year)][month - 1]);
	PG_RETURN_DATEADT(date2j(year, month, day) - POSTGRES_EPOCH_JDATE);
}

NATIVE(date_first)
{
	int			year,
				month,
				day;

	if (span_is(SPAN_ARG(0), "month") && civil(PG_GETARG_DATEADT(1), &year, &month, &day))
		PG_RETURN_DATEADT(PG_GETARG_DATEADT(1) - day + 1);
	return DirectFunctionCall1(timestamp_date, DirectFunctionCall2(timestamp_trunc, PG_GETARG_DATUM(0),
		DirectFunctionCall1(date_timestamp, PG_GETARG_DATUM(1))));
}
