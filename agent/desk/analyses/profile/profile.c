// SPDX-License-Identifier: MIT
/* In which tasks, binaries and functions did the samples fall, and who called those? */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/analyses/profile/flame.h"
#include "agent/desk/analyses/profile/shares.h"
#include "agent/desk/base/text_cells.h"

#define ALWAYS_SHOWN	    5
#define SMALLEST_SHARE	    0.005 /* Of a row after those. */
#define SHOWN_ROWS	    8
#define SHOWN_FUNCTIONS	    15
#define SHOWN_CALLERS	    3
#define LISTED_CALLERS	    16 /* In JSON. */
#define WIDEST_COLUMNS	    48
#define FLAME_NODES_PER_ROW 8

struct profile {
	struct call_tree tree;
	const struct profiled_event *event; /* NULL if there is no profile. */
	struct shares shares;
	struct flame *flame;
};

static void open_profile(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct profile *profile = analysis->state;

	context->out_of_memory |=
		!call_tree_init(&profile->tree, context->events, context->selection->events.count);
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	call_tree_add(&((struct profile *)analysis->state)->tree, item);
}

static void finish(struct analysis *analysis)
{
	struct analysis_context *context = analysis->context;
	struct profile *profile = analysis->state;

	context->out_of_memory |= call_tree_out_of_memory(&profile->tree);
	profile->event = call_tree_main_event(&profile->tree);
	if (!profile->event)
		return;
	context->out_of_memory |= !shares_add_up(&profile->shares, &profile->tree, profile->event);
	if (context->for_page) {
		profile->flame = flame_build(&profile->tree, profile->event);
		context->out_of_memory |= !profile->flame;
	}
}

static void list_limits(struct analysis *analysis, sentence_writer *write, void *to)
{
	const struct profile *profile = analysis->state;

	list_count(write, to, "Samples whose callers did not fit in the profile",
		   profile->tree.cut_samples, "");
	if (symbols_overflowed(analysis->context->events->symbols))
		write(to, "There were too many processes, maps or binaries to name all their code");
}

static double share_of(const struct profile *profile, struct weight weight)
{
	struct weight total = profile->event->total;

	return total.period ? (double)weight.period / (double)total.period
			    : (double)weight.samples / (double)total.samples;
}

struct id_text {
	char text[2 * PERF_BUILD_ID_BYTES + 1];
};

static struct id_text id_text(const struct binary *binary)
{
	struct id_text id = { "" };

	hex_text(id.text, (struct span){ binary->id.bytes, binary->id.size });
	return id;
}

static void write_callers(const struct shares *shares, const struct share *function,
			  struct writer *out)
{
	for (uint32_t i = 0; i < MIN(function->caller_count, SHOWN_CALLERS); i++) {
		const struct share *caller =
			shares_row(shares, SHARES_OF_CALLERS, function->first_caller + i);

		/* Code without frame pointers has callers that lie in no map. */
		if (!strcmp(caller->name, UNKNOWN_NAME))
			continue;
		write_format(out, "  %7s %10" PRIu64 "    from ", "", caller->weight.samples);
		write_printable(out, caller->name, 0);
		write_string(out, "\n");
	}
}

static void write_table(const struct profile *profile, enum share_table table, const char *heading,
			struct writer *out)
{
	const struct shares *shares = &profile->shares;
	bool is_functions = table == SHARES_BY_FUNCTION;
	size_t count = shares->tables[table].count, columns = is_functions ? strlen(heading) : 0;
	size_t shown = MIN(count, is_functions ? SHOWN_FUNCTIONS : SHOWN_ROWS);

	while (shown > ALWAYS_SHOWN &&
	       share_of(profile, shares_row(shares, table, shown - 1)->weight) < SMALLEST_SHARE)
		shown--;
	for (size_t i = 0; is_functions && i < shown; i++)
		columns = MAX(columns, strnlen(shares_row(shares, table, i)->name, WIDEST_COLUMNS));
	write_format(out, "  %7s %10s  %-*s%s\n", "SHARE", "SAMPLES", (int)columns, heading,
		     is_functions ? "  BINARY" : "");
	for (size_t i = 0; i < shown; i++) {
		const struct share *row = shares_row(shares, table, i);

		write_format(out, "  %6.2f%% %10" PRIu64, PERCENT * share_of(profile, row->weight),
			     row->weight.samples);
		write_cell(out, row->name, columns);
		if (is_functions)
			write_cell(out, row->binary->name, 0);
		write_string(out, "\n");
		write_callers(shares, row, out);
	}
	write_rest_count(out, count, shown);
}

static void write_needed_files(const struct shares *shares, struct writer *out)
{
	size_t count = shares->tables[SHARES_UNNAMED].count;
	bool has_kernel = false;

	if (count)
		write_string(out, "\nFiles that would name more functions, under --symfs DIR\n");
	for (size_t i = 0; i < count; i++) {
		const struct binary *binary = shares_row(shares, SHARES_UNNAMED, i)->binary;

		has_kernel |= binary->in_kernel;
		if (i >= SHOWN_ROWS)
			continue;
		write_cell(out, binary->path, 0);
		if (binary->id.size)
			write_format(out, ", build id %s", id_text(binary).text);
		write_format(out, ": %s\n", binary_lack(binary));
	}
	write_rest_count(out, count, SHOWN_ROWS);
	if (has_kernel)
		write_string(out, "  The kernel needs its vmlinux there. With record --kallsyms, "
				  "it and its modules need no file.\n");
}

static void write_other_events(const struct profile *profile, struct writer *out)
{
	size_t others = 0;

	for (size_t i = 0; i < profile->tree.decoder->type_count; i++)
		others += profile->tree.events[i].total.samples &&
			  &profile->tree.events[i] != profile->event;
	if (others)
		write_format(out, " (--event picks another of %zu events)", others + 1);
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	struct profile *profile = analysis->state;

	if (!profile->event)
		return;
	shares_sort(&profile->shares, true);
	write_string(out, "\nProfile of ");
	write_printable(out, profile->event->type->name, 0);
	write_format(out, ": %" PRIu64 " sample%s", profile->event->total.samples,
		     plural(profile->event->total.samples));
	write_other_events(profile, out);
	write_string(out, "\n");
	write_table(profile, SHARES_BY_TASK, "TASK", out);
	write_string(out, "\n");
	write_table(profile, SHARES_BY_BINARY, "BINARY", out);
	write_string(out, "\n");
	write_table(profile, SHARES_BY_FUNCTION, "FUNCTION", out);
	write_needed_files(&profile->shares, out);
}

static void write_callers_json(const struct shares *shares, const struct share *function,
			       struct json *json)
{
	json_begin_array(json, "callers");
	for (uint32_t i = 0; i < MIN(function->caller_count, LISTED_CALLERS); i++) {
		const struct share *caller =
			shares_row(shares, SHARES_OF_CALLERS, function->first_caller + i);

		json_begin_object(json, NULL);
		json_string(json, "name", caller->name);
		json_number(json, "samples", caller->weight.samples);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_row_json(const struct profile *profile, enum share_table table,
			   const struct share *row, struct json *json)
{
	json_begin_object(json, NULL);
	json_string(json, "name", row->name);
	json_number(json, "samples", row->weight.samples);
	json_real(json, "share", share_of(profile, row->weight));
	if (table == SHARES_BY_FUNCTION) {
		json_string(json, "binary", row->binary->name);
		write_callers_json(&profile->shares, row, json);
	} else if (row->binary) {
		json_string(json, "path", row->binary->path);
		json_string(json, "build_id",
			    row->binary->id.size ? id_text(row->binary).text : NULL);
	}
	if (table == SHARES_UNNAMED)
		json_string(json, "why", binary_lack(row->binary));
	json_end_object(json);
}

/* Begins the object, or writes null and returns false. */
static bool begin_json(const struct profile *profile, struct json *json, const char *key)
{
	if (!profile->event) {
		json_string(json, key, NULL);
		return false;
	}
	json_begin_object(json, key);
	json_string(json, "event", profile->event->type->name);
	json_number(json, "samples", profile->event->total.samples);
	return true;
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	static const char *const keys[SHARE_TABLES] = {
		[SHARES_BY_TASK] = "by_task",
		[SHARES_BY_BINARY] = "by_binary",
		[SHARES_BY_FUNCTION] = "by_symbol",
		[SHARES_UNNAMED] = "needed_files",
	};
	struct profile *profile = analysis->state;

	if (!begin_json(profile, json, "profile"))
		return;
	json_number(json, "period", profile->event->total.period);
	shares_sort(&profile->shares, false);
	for (enum share_table table = 0; table < SHARE_TABLES; table++) {
		if (!keys[table])
			continue;
		json_begin_array(json, keys[table]);
		for (size_t i = 0; i < MIN(profile->shares.tables[table].count, most_rows); i++)
			write_row_json(profile, table, shares_row(&profile->shares, table, i),
				       json);
		json_end_array(json);
	}
	json_end_object(json);
}

static void write_page_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct profile *profile = analysis->state;

	if (!begin_json(profile, json, "flame"))
		return;
	flame_write_json(profile->flame, json,
			 MIN(most_rows, MOST_FLAME_NODES) * FLAME_NODES_PER_ROW);
	json_end_object(json);
}

static void close_profile(struct analysis *analysis)
{
	struct profile *profile = analysis->state;

	free(profile->flame);
	shares_free(&profile->shares);
	call_tree_free(&profile->tree);
}

const struct analysis_row profile_analysis = {
	.state_bytes = sizeof(struct profile),
	.open = open_profile,
	.take_event = take_event,
	.finish = finish,
	.list_limits = list_limits,
	.write_text = write_text,
	.write_json = write_json,
	.write_page_json = write_page_json,
	.close = close_profile,
};
