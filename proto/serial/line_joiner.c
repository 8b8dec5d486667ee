// SPDX-License-Identifier: MIT
#include "proto/serial/line_joiner.h"

#define MAX_CREDIT     ((int64_t)1 << 25)
#define LINE_EARNS     ((int64_t)1 << 18)
#define MAX_MARK_STEPS ((int64_t)1 << 21)
#define MAX_TRY_STEPS  ((int64_t)1 << 18) /* So that a wrong stamp cannot use them all. */
#define TAG_SPREAD     40503		  /* Odd, so that tags land far apart. */
#define SHARED_CHARS   10		  /* Two lines differ by the digit after these. */
#define PARSE_STEPS    64

/* What a join pays for each place where it leaves the text. */
enum {
	LIKELY_CUT = 2, /* At a line's end, or at the "[ 1.5]" or "<4>" of a kernel message. */
	BLIND_CUT = 3,
};

#define LIKELY_STAMPS 6

#define NEAR_LINES 20

/*
 * The rounds of a search, cheapest first. Each visits all the marks that are left, so that lines
 * that cannot be joined do not use up the credit before the easy ones are tried.
 */
static const struct round {
	unsigned int max_cost;
	unsigned int lines; /* How far on to look for the rest. */
	bool every_width;   /* Of stamp, besides the likely stamps. */
} rounds[] = {
	{ 0, 0, false }, /* This one needs no credit. */
	{ BLIND_CUT, NEAR_LINES, false },
	{ BLIND_CUT, JOINER_MAX_FRAGMENTS, false },
	{ 0, 0, true },
	{ 2 * LIKELY_CUT, NEAR_LINES, false },
	{ 2 * BLIND_CUT, NEAR_LINES, false },
	{ BLIND_CUT, NEAR_LINES, true },
	{ 2 * BLIND_CUT, JOINER_MAX_FRAGMENTS, false },
	{ 2 * BLIND_CUT, NEAR_LINES, true },
	{ 3 * BLIND_CUT, NEAR_LINES, false },
};

/* The state of one round, which goes from mark to mark. */
struct search {
	struct line_joiner *joiner;
	const uint8_t *text;
	const struct round *round;
	int64_t reserve; /* Credit that this round leaves for later ones. */
	size_t mark, end;
	size_t last; /* Where the candidate ends. */
	struct log_stamp stamp, likely[LIKELY_STAMPS];
	size_t head_chars; /* Of the candidate, before its first cut. */
	size_t likely_count, run_count;
	int64_t steps, floor; /* A try ends when the steps that are left fall to the floor. */
	char candidate[ARMOUR_LINE_CHARS];
	struct armour_line line;
};

void line_joiner_init(struct line_joiner *joiner)
{
	joiner->stamp = (struct log_stamp){ 0 };
	joiner->credit = MAX_CREDIT;
	memset(joiner->seen, 0, sizeof(joiner->seen));
	for (size_t c = 0; c < ARRAY_SIZE(joiner->is_digit); c++)
		joiner->is_digit[c] = armour_is_digit((char)c);
}

static void earn(struct line_joiner *joiner, int64_t steps)
{
	joiner->credit = MIN(joiner->credit + steps, MAX_CREDIT);
}

/* Repeated lines earn nothing, or a log full of them would pay for searching all its other text. */
void line_joiner_add_credit(struct line_joiner *joiner, const struct found_line *found)
{
	size_t key = ((size_t)found->line.tag * TAG_SPREAD + found->line.number) % JOINER_SEEN_BITS;
	uint8_t bit = (uint8_t)(1 << key % 8);

	if (found->guessed || !(joiner->seen[key / 8] & bit))
		earn(joiner, LINE_EARNS);
	joiner->seen[key / 8] |= bit;
}

/* Spaces are used for padding, so several count as one delimiter. */
static bool ends_field(const struct search *search, size_t at, char delimiter)
{
	return search->text[at] == (uint8_t)delimiter &&
	       (delimiter != ' ' || at + 1 == search->end || search->text[at + 1] != ' ');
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
static void gather_all(struct search *search)
{
	struct digit_run *runs = search->joiner->runs;
	size_t at = search->mark;

	gather(search, runs, at);
	search->run_count = 1;
	for (size_t line = 0; line < search->round->lines && search->steps > 0; line++) {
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

/* The cost of cutting a run off at this length. */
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
	search->last = run->at[ARMOUR_LINE_CHARS - have - 1];
	return armour_line_parse(&search->line, search->candidate);
}

/* Goes on with a candidate from this run. Each level of recursion uses up some of max_cost. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool extend(struct search *search, size_t index, size_t have, unsigned int max_cost)
{
	const struct digit_run *runs = search->joiner->runs, *run = &runs[index];
	size_t need = ARMOUR_LINE_CHARS - have;

	if (run->length >= need && stop_cost(search, run, need) <= max_cost &&
	    completes(search, run, have))
		return true;
	for (size_t take = MIN(run->length, need - 1); take && max_cost >= LIKELY_CUT; take--) {
		unsigned int cost = stop_cost(search, run, take);

		cost = MAX(cost, LIKELY_CUT);
		search->steps--;
		if (cost > max_cost)
			continue;
		memcpy(search->candidate + have, run->digits, take);
		if (!have)
			search->head_chars = take;
		for (size_t next = index + 1; next < search->run_count; next++) {
			if (--search->steps <= search->floor)
				return false;
			if (runs[next].at[0] > run->at[take - 1] &&
			    extend(search, next, have + take, max_cost - cost))
				return true;
		}
	}
	return false;
}

static bool try_stamp(struct search *search, struct log_stamp stamp)
{
	if (search->steps <= 0)
		return false;
	search->stamp = stamp;
	gather_all(search);
	search->head_chars = ARMOUR_LINE_CHARS;
	search->floor = MAX(search->steps - MAX_TRY_STEPS, 0);
	return extend(search, 0, 0, search->round->max_cost);
}

static bool try_stamps(struct search *search)
{
	uint8_t widest = search->round->every_width ? JOINER_MAX_STAMP_CHARS : 0;

	for (size_t i = 0; i < search->likely_count; i++)
		if (try_stamp(search, search->likely[i]))
			return true;
	for (uint8_t width = 1; width <= widest; width++)
		if (try_stamp(search, (struct log_stamp){ 0, width, true }) ||
		    try_stamp(search, (struct log_stamp){ 0, width, false }))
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

	search->likely_count = 0;
	add_likely(search, search->joiner->stamp);
	add_likely(search, (struct log_stamp){ 0 });
	for (; start && search->text[start - 1] != '\n'; start--)
		if (width++ == JOINER_MAX_STAMP_CHARS)
			return;
	if (!width)
		return;
	fields.delimiter = (char)search->text[search->mark - 1];
	for (size_t at = start; at < search->mark; at++)
		fields.count += ends_field(search, at, fields.delimiter);
	add_likely(search, (struct log_stamp){ 0, width, true });
	add_likely(search, (struct log_stamp){ 0, width, false });
	add_likely(search, fields);
	fields.on_wraps = false;
	add_likely(search, fields);
}

static int64_t steps_granted(const struct search *search)
{
	if (search->round == rounds)
		return MAX_MARK_STEPS;
	return MIN(search->joiner->credit - search->reserve, MAX_MARK_STEPS);
}

/* Lines begin alike, so a join may have used the start of an earlier line. This finds its own. */
static size_t own_mark(const struct search *search)
{
	size_t at = search->last + 1 - ARMOUR_LINE_CHARS, alike = 1;

	if (search->head_chars > SHARED_CHARS)
		return search->mark;
	/* Where messages have timestamps, a mark within one can be told from a line's. */
	if (search->text[search->joiner->runs->at[search->head_chars - 1] + 1] == '[')
		alike = MIN(search->head_chars, 2);
	while (at > search->mark && memcmp(search->text + at, search->candidate, alike) != 0)
		at--;
	return at;
}

static void join(struct search *search)
{
	struct line_joiner *joiner = search->joiner;
	int64_t granted = steps_granted(search);
	bool joined;

	search->steps = granted;
	guess_stamps(search);
	joined = try_stamps(search);
	if (search->round != rounds)
		joiner->credit -= granted - search->steps + JOINER_MAX_STAMP_CHARS;
	if (!joined)
		return;
	search->end = own_mark(search);
	joiner->stamp = search->stamp;
	joiner->joined[search->end / ARMOUR_LINE_CHARS] = (struct joined_line){
		{ search->line, .guessed = search->round != rounds },
		(uint32_t)search->end,
		(uint32_t)search->last + 1,
	};
	line_joiner_add_credit(joiner, &joiner->joined[search->end / ARMOUR_LINE_CHARS].found);
}

/* Backwards, so that each line that is found bounds the search for the one before it. */
static void search_between(struct search *search, size_t from, size_t to)
{
	const uint8_t *first = memchr(search->text + from, ARMOUR_MARK, to - from);

	search->end = to;
	while (first && search->text + to > first && steps_granted(search) > 0) {
		const uint8_t *mark =
			memrchr(first, ARMOUR_MARK, (size_t)(search->text + to - first));

		to = search->mark = (size_t)(mark - search->text);
		if (search->end - to >= ARMOUR_LINE_CHARS)
			join(search);
	}
}

void line_joiner_search(struct line_joiner *joiner, struct span text, line_taker *take,
			void *context)
{
	const size_t slots = text.bytes / ARMOUR_LINE_CHARS;
	struct search search = { .joiner = joiner, .text = text.data };
	struct joined_line *joined = joiner->joined;

	earn(joiner, (int64_t)text.bytes);
	for (size_t i = 0; i < slots; i++)
		joined[i].end = 0;
	for (search.round = rounds; search.round < rounds + ARRAY_SIZE(rounds); search.round++) {
		size_t to = text.bytes;

		search.reserve = MAX(joiner->credit / 2, 0);
		for (size_t i = slots; i--;) {
			if (joined[i].end) {
				search_between(&search, joined[i].end, to);
				to = joined[i].start;
			}
		}
		search_between(&search, 0, to);
	}
	for (size_t i = 0; i < slots; i++)
		if (joined[i].end)
			take(context, &joined[i].found);
}
