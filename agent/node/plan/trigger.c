// SPDX-License-Identifier: MIT
#include "agent/node/plan/trigger.h"

#include <stdlib.h>

#include "board.h"
#include "platform/base/clock.h"

#define DECLARE(name) extern const struct trigger_row name##_trigger;
#define ADDRESS(name) &name##_trigger,

BOARD_TRIGGERS(DECLARE)
static const struct trigger_row *const rows[] = { BOARD_TRIGGERS(ADDRESS) NULL };

enum status trigger_refuse(const char *text)
{
	struct nearest nearest = { .word = text };
	char usages[512] = "";

	for (size_t i = 0; rows[i]; i++) {
		list_append(usages, sizeof(usages), rows[i]->usage);
		if (rows[i]->word)
			nearest_offer(&nearest, rows[i]->word);
	}
	say("--trigger: got \"%s\", expected one of: %s", text, usages);
	hint_nearest(nearest.best);
	return STATUS_USAGE;
}

static const struct trigger_row *row_for(const char *text)
{
	const struct trigger_row *best = NULL;

	for (size_t i = 0; rows[i]; i++) {
		const struct trigger_row *row = rows[i];

		if (row->word && !strcmp(text, row->word))
			return row;
		if (row->prefix && starts_with(text, row->prefix) &&
		    (!best || strlen(row->prefix) > strlen(best->prefix)))
			best = row;
	}
	return best;
}

static enum status append(struct trigger **list, const struct trigger_row *row, const char *text)
{
	struct trigger *trigger = malloc(sizeof(*trigger) + row->state_bytes);

	if (!trigger)
		return fail("out of memory");
	*trigger = (struct trigger){
		.row = row, .text = text, .state = trigger + 1, .due_ns = CLOCK_NEVER
	};
	/* Unlike calloc(), this makes the pages resident. */
	explicit_bzero(trigger->state, row->state_bytes);
	while (*list)
		list = &(*list)->next;
	*list = trigger;
	return row->parse ? row->parse(trigger, text + (row->prefix ? strlen(row->prefix) : 0))
			  : STATUS_OK;
}

enum status trigger_add(struct trigger **list, const char *text)
{
	const struct trigger_row *row = row_for(text);
	size_t count = 0;

	if (!row)
		return trigger_refuse(text);
	if (row->always_armed)
		return STATUS_OK;
	for_each_trigger(trigger, *list)
		count++;
	if (count == MAX_TRIGGERS)
		return misuse("--trigger may be given at most %d times", MAX_TRIGGERS);
	return append(list, row, text);
}

enum status triggers_complete(struct trigger **list)
{
	for (size_t i = 0; rows[i]; i++)
		if (rows[i]->always_armed && append(list, rows[i], rows[i]->word))
			return STATUS_FAILED;
	return STATUS_OK;
}

enum status plan_add_triggers(struct plan *plan)
{
	enum status status = STATUS_OK;

	for_each_trigger(trigger, plan->settings->triggers)
		if (!status && trigger->row->plan)
			status = trigger->row->plan(trigger, plan);
	return status;
}

const struct trigger *trigger_for_line(const struct trigger *list, const char *line)
{
	while (list && !(list->row->see_line && list->row->see_line(list, line)))
		list = list->next;
	return list;
}
