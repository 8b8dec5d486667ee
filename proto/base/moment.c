// SPDX-License-Identifier: MIT
#include "proto/base/moment.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "proto/base/text.h"

#define MINUTE_S     60
#define HOUR_S	     3600
#define DAY_S	     86400
#define DAYS_TO_1970 719162 /* From the first day of the year 1. */
#define LONGEST_TEXT 64

/* The first error sticks, so the parser checks once, at its end. */
struct reading {
	const char *at;
	int error;
	int64_t seconds; /* Since 1970. */
	uint64_t fraction_ns;
	uint64_t unit_ns; /* Of the last field that was given. */
};

static bool take_one_of(struct reading *reading, const char *characters)
{
	bool found = *reading->at && strchr(characters, *reading->at);

	reading->at += found;
	return found;
}

static void expect(struct reading *reading, bool holds, int error)
{
	if (!holds && !reading->error)
		reading->error = error;
}

static int take_field(struct reading *reading, int least_digits, int most_digits, int most)
{
	int value = 0, digits = 0;

	for (; digits < most_digits && isdigit((unsigned char)*reading->at); digits++)
		value = value * 10 + (*reading->at++ - '0');
	expect(reading, digits >= least_digits, -EINVAL);
	expect(reading, value <= most, -ERANGE);
	return value;
}

static int days_in_month(int year, int month)
{
	static const uint8_t days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
	bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month - 1] + (month == 2 && is_leap);
}

static void take_date(struct reading *reading)
{
	int year = take_field(reading, 4, 4, 9999), past = year - 1, month, day;
	int64_t days = past * 365 + past / 4 - past / 100 + past / 400 - DAYS_TO_1970;

	expect(reading, take_one_of(reading, "-"), -EINVAL);
	month = take_field(reading, 1, 2, 12);
	expect(reading, take_one_of(reading, "-"), -EINVAL);
	day = take_field(reading, 1, 2, 31);
	if (month < 1 || month > 12 || day < 1 || day > days_in_month(year, month)) {
		expect(reading, false, -ERANGE);
		return;
	}
	for (int earlier = 1; earlier < month; earlier++)
		days += days_in_month(year, earlier);
	reading->seconds = (days + day - 1) * DAY_S;
	reading->unit_ns = NS_PER_DAY;
}

static void take_time(struct reading *reading)
{
	reading->seconds += (int64_t)take_field(reading, 1, 2, 23) * HOUR_S;
	expect(reading, take_one_of(reading, ":"), -EINVAL);
	reading->seconds += (int64_t)take_field(reading, 2, 2, 59) * MINUTE_S;
	reading->unit_ns = MINUTE_S * NS_PER_S;
	if (!take_one_of(reading, ":"))
		return;
	reading->seconds += take_field(reading, 2, 2, 59);
	reading->unit_ns = NS_PER_S;
	if (!take_one_of(reading, ".,"))
		return;
	do {
		reading->unit_ns /= 10;
		reading->fraction_ns += (uint64_t)take_field(reading, 1, 1, 9) * reading->unit_ns;
	} while (reading->unit_ns > 1 && isdigit((unsigned char)*reading->at));
}

/* +01, +0100 or +01:00. */
static void take_offset(struct reading *reading)
{
	bool is_west = *reading->at == '-';
	int offset_s;

	if (!take_one_of(reading, "+-"))
		return;
	offset_s = take_field(reading, 2, 2, 23) * HOUR_S;
	if (take_one_of(reading, ":") || isdigit((unsigned char)*reading->at))
		offset_s += take_field(reading, 2, 2, 59) * MINUTE_S;
	reading->seconds += is_west ? offset_s : -offset_s;
}

static uint64_t clamped_ns(int64_t seconds, uint64_t more_ns)
{
	uint64_t ns;

	if (seconds < 0)
		return 0;
	return __builtin_mul_overflow(seconds, NS_PER_S, &ns) ||
			       __builtin_add_overflow(ns, more_ns, &ns)
		       ? UINT64_MAX
		       : ns;
}

static int parse_date(struct moment *moment, const char *text)
{
	struct reading reading = { .at = text };

	take_date(&reading);
	if (take_one_of(&reading, "Tt") ||
	    (take_one_of(&reading, " ") && isdigit((unsigned char)*reading.at))) {
		take_time(&reading);
		/* A time that is pasted from a listing may have one of its marks. */
		take_one_of(&reading, "*~?!");
		take_one_of(&reading, " ");
		take_offset(&reading);
	}
	expect(&reading,
	       !*reading.at || !strcasecmp(reading.at, "Z") || !strcasecmp(reading.at, "UTC"),
	       -EINVAL);
	moment->first_ns = clamped_ns(reading.seconds, reading.fraction_ns);
	moment->last_ns = clamped_ns(reading.seconds, reading.fraction_ns + reading.unit_ns - 1);
	return reading.error;
}

/* A number alone could be a year, and 3M could be months, so neither is taken for a duration. */
static int parse_age(struct moment *moment, char *text, uint64_t now_ns)
{
	uint64_t age_ns;

	if (ends_with(text, " ago"))
		text[strlen(text) - strlen(" ago")] = '\0';
	text += *text == '-';
	if (!*text || !islower((unsigned char)text[strlen(text) - 1]) ||
	    parse_duration(text, &age_ns))
		return -EINVAL;
	moment->first_ns = moment->last_ns = now_ns - MIN(age_ns, now_ns);
	return 0;
}

/* Copies text with one space between its words, and none around them. */
static bool tidy(char tidied[LONGEST_TEXT], const char *text)
{
	size_t length = 0;

	for (; *text && length < LONGEST_TEXT - 1; text++)
		if (!isspace((unsigned char)*text))
			tidied[length++] = *text;
		else if (length && text[1] && !isspace((unsigned char)text[1]))
			tidied[length++] = ' ';
	tidied[length] = '\0';
	return !*text;
}

int moment_parse(struct moment *moment, const char *typed, uint64_t now_ns)
{
	uint64_t today_ns = now_ns - now_ns % NS_PER_DAY;
	char text[LONGEST_TEXT] = "";
	int error;

	if (!tidy(text, typed))
		return -EINVAL;
	if (!strcasecmp(text, "now"))
		*moment = (struct moment){ now_ns, now_ns };
	else if (!strcasecmp(text, "today"))
		*moment = (struct moment){ today_ns, today_ns + NS_PER_DAY - 1 };
	else if (!strcasecmp(text, "yesterday") && today_ns)
		*moment = (struct moment){ today_ns - NS_PER_DAY, today_ns - 1 };
	else if ((error = parse_date(moment, text)))
		return error == -EINVAL ? parse_age(moment, text, now_ns) : error;
	return 0;
}
