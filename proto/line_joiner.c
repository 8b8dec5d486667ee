// SPDX-License-Identifier: MIT
#include "proto/line_joiner.h"

#define MAX_CREDIT     ((int64_t)1 << 25)
#define LINE_EARNS     ((int64_t)1 << 15)
#define MAX_MARK_STEPS ((int64_t)1 << 21)
#define MAX_TRY_STEPS  ((int64_t)1 << 18) /* So that a wrong stamp leaves some for the right. */
#define PARSE_STEPS    64

/* What a join pays for each place where it leaves the text. */
enum {
	LIKELY_CUT = 1, /* At a line's end, or at the "[ 1.5]" or "<4>" of a kernel message. */
	BLIND_CUT = 3,
};

#define LIKELY_STAMPS 5

static const struct round {
	unsigned int allowance;
	bool every_width; /* Of stamp, rather than the likely stamps. */
} rounds[] = {
	{ LIKELY_CUT, false },	  { BLIND_CUT, false }, { 0, true },
	{ 2 * BLIND_CUT, false }, { BLIND_CUT, true },	{ 2 * BLIND_CUT, true },
	{ 3 * BLIND_CUT, false },
};

/* For the line of one mark. */
struct search {
	struct line_joiner *joiner;
	const uint8_t *text;
	size_t mark, end;
	struct log_stamp stamp, likely[LIKELY_STAMPS];
	size_t likely_count, run_count;
	int64_t steps, floor; /* A try ends when the steps that are left fall to the floor. */
	char candidate[ARMOUR_LINE_CHARS];
	struct armour_line *line;
};

void line_joiner_init(struct line_joiner *joiner)
{
	joiner->stamp = (struct log_stamp){ 0 };
	joiner->credit = MAX_CREDIT;
	for (size_t c = 0; c < ARRAY_SIZE(joiner->is_digit); c++)
		joiner->is_digit[c] = armour_is_digit((char)c);
}

static void earn(struct line_joiner *joiner, int64_t steps)
{
	joiner->credit = MIN(joiner->credit + steps, MAX_CREDIT);
}

void line_joiner_encourage(struct line_joiner *joiner)
{
	earn(joiner, LINE_EARNS);
}

static bool ends_field(const struct search *search, size_t at, char delimiter)
{
	return search->text[at] == (uint8_t)delimiter &&
	       (at + 1 == search->end || search->text[at + 1] != (uint8_t)delimiter);
}

static size_t skip_stamp(struct search *search, size_t at)
{
	const struct log_stamp *stamp = &search->stamp;
	size_t end = MIN(search->end, at + 2 * (size_t)JOINER_MAX_STAMP_CHARS);

	for (size_t left = stamp->count; left && at < end; at++, search->steps--) {
		if (search->text[at] != '\n')
			left -= !stamp->delimiter || ends_field(search, at, stamp->delimiter);
		else if (stamp->on_wraps)
			break;
	}
	return at;
}

static void gather(struct search *search, struct digit_run *run, size_t at)
{
	size_t length = 0, wraps = 0;

	while (length < ARMOUR_LINE_CHARS && at < search->end) {
		uint8_t c = search->text[at];

		if (search->joiner->is_digit[c] || at == search->mark) {
			run->digits[length] = (char)c;
			run->at[length++] = (uint32_t)at++;
		} else if (c == '\n' && wraps++ < ARMOUR_LINE_CHARS) {
			at = search->stamp.on_wraps ? skip_stamp(search, at + 1) : at + 1;
		} else {
			break;
		}
	}
	run->length = length;
	search->steps -= (int64_t)length + 1;
}

/* The run at the mark, and then one for each later line at which the armour line may go on. */
static void gather_all(struct search *search, size_t max_lines)
{
	struct digit_run *runs = search->joiner->runs;
	size_t at = search->mark;

	gather(search, runs, at);
	search->run_count = 1;
	for (size_t line = 0; line < max_lines && search->steps > 0; line++) {
		const uint8_t *end = memchr(search->text + at, '\n', search->end - at);
		size_t next = end ? (size_t)(end - search->text) + 1 : search->end;

		search->steps -= (int64_t)((next - at) / sizeof(size_t));
		if (next == search->end)
			break;
		at = next;
		gather(search, &runs[search->run_count], skip_stamp(search, at));
		search->run_count += runs[search->run_count].length > 0;
	}
}

/* For taking no more of a run than this. */
static unsigned int stop_cost(const struct search *search, const struct digit_run *run, size_t take)
{
	size_t next = run->at[take - 1] + 1;

	if (next == search->end || !search->joiner->is_digit[search->text[next]])
		return 0;
	return search->text[next] == '[' || search->text[next] == '<' ? LIKELY_CUT : BLIND_CUT;
}

static bool completes(struct search *search, const struct digit_run *run, size_t have)
{
	memcpy(search->candidate + have, run->digits, ARMOUR_LINE_CHARS - have);
	search->steps -= PARSE_STEPS;
	return armour_line_parse(search->line, search->candidate);
}

/* Goes on with a candidate from this run. Each level of recursion uses up some allowance. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool extend(struct search *search, size_t index, size_t have, unsigned int allowance)
{
	const struct digit_run *runs = search->joiner->runs, *run = &runs[index];
	size_t need = ARMOUR_LINE_CHARS - have;

	if (run->length >= need && stop_cost(search, run, need) <= allowance &&
	    completes(search, run, have))
		return true;
	for (size_t take = MIN(run->length, need - 1); take && allowance; take--) {
		unsigned int cost = stop_cost(search, run, take);

		cost = MAX(cost, LIKELY_CUT);
		search->steps--;
		if (cost > allowance)
			continue;
		memcpy(search->candidate + have, run->digits, take);
		for (size_t next = index + 1; next < search->run_count; next++) {
			if (--search->steps <= search->floor)
				return false;
			if (runs[next].at[0] > run->at[take - 1] &&
			    extend(search, next, have + take, allowance - cost))
				return true;
		}
	}
	return false;
}

static bool try_stamp(struct search *search, struct log_stamp stamp, unsigned int allowance)
{
	if (search->steps <= 0)
		return false;
	search->stamp = stamp;
	gather_all(search, allowance ? JOINER_MAX_PIECES : 0);
	search->floor = MAX(search->steps - MAX_TRY_STEPS, 0);
	return extend(search, 0, 0, allowance);
}

static bool try_round(struct search *search, const struct round *round)
{
	for (size_t i = 0; !round->every_width && i < search->likely_count; i++)
		if (try_stamp(search, search->likely[i], round->allowance))
			return true;
	for (uint8_t width = 1; round->every_width && width <= JOINER_MAX_STAMP_CHARS; width++)
		if (try_stamp(search, (struct log_stamp){ 0, width, true }, round->allowance) ||
		    try_stamp(search, (struct log_stamp){ 0, width, false }, round->allowance))
			return true;
	return false;
}

static void add_likely(struct search *search, struct log_stamp stamp)
{
	for (size_t i = 0; i < search->likely_count; i++)
		if (search->likely[i].delimiter == stamp.delimiter &&
		    search->likely[i].count == stamp.count &&
		    search->likely[i].on_wraps == stamp.on_wraps)
			return;
	search->likely[search->likely_count++] = stamp;
}

/* What stands before the mark is probably a stamp, of a fixed width or with fixed fields. */
static void guess_stamps(struct search *search)
{
	struct log_stamp fields = { .on_wraps = true };
	size_t start = search->mark;
	uint8_t width = 0;

	add_likely(search, search->joiner->stamp);
	add_likely(search, (struct log_stamp){ 0 });
	for (; start && search->text[start - 1] != '\n'; start--)
		if (width++ == JOINER_MAX_STAMP_CHARS || search->text[start - 1] == ARMOUR_MARK)
			return;
	if (!width)
		return;
	fields.delimiter = (char)search->text[search->mark - 1];
	for (size_t at = start; at < search->mark; at++)
		fields.count += ends_field(search, at, fields.delimiter);
	add_likely(search, (struct log_stamp){ 0, width, true });
	add_likely(search, (struct log_stamp){ 0, width, false });
	add_likely(search, fields);
}

/* A line that is only wrapped needs no credit. */
static bool join_uncut(struct search *search)
{
	struct digit_run *run = search->joiner->runs;

	for (size_t i = 0; i < search->likely_count; i++) {
		search->stamp = search->likely[i];
		gather(search, run, search->mark);
		if (run->length == ARMOUR_LINE_CHARS && completes(search, run, 0))
			return true;
	}
	return false;
}

static bool join_cut(struct search *search)
{
	int64_t granted = MIN(search->joiner->credit / 2, MAX_MARK_STEPS);
	bool joined = false;

	if (granted < PARSE_STEPS)
		return false;
	search->steps = granted;
	for (size_t i = 0; i < ARRAY_SIZE(rounds) && !joined && search->steps > 0; i++)
		joined = try_round(search, &rounds[i]);
	search->joiner->credit -= granted - search->steps;
	return joined;
}

static bool join(struct line_joiner *joiner, struct span text, size_t mark,
		 struct found_line *found)
{
	struct search search = {
		.joiner = joiner,
		.text = text.data,
		.mark = mark,
		.end = text.bytes,
		.line = &found->line,
	};

	if (text.bytes - mark < ARMOUR_LINE_CHARS)
		return false;
	guess_stamps(&search);
	found->guessed = !join_uncut(&search);
	if (found->guessed && !join_cut(&search))
		return false;
	joiner->stamp = search.stamp;
	line_joiner_encourage(joiner);
	return true;
}

/* Backwards, so that each line that is found bounds the search for the one before it. */
size_t line_joiner_search(struct line_joiner *joiner, struct span text, struct found_line *found)
{
	const uint8_t *first = memchr(text.data, ARMOUR_MARK, text.bytes);
	size_t count = 0;

	earn(joiner, (int64_t)text.bytes);
	for (size_t at = text.bytes; first && text.data + at > first;) {
		if (text.data[--at] == ARMOUR_MARK && join(joiner, text, at, &found[count])) {
			text.bytes = at;
			count++;
		}
	}
	return count;
}
