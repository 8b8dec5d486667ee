// SPDX-License-Identifier: MIT
#include "agent/node/plan/trigger.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/base/text.h"

#define MAX_SILENCE_NS (365 * NS_PER_DAY)

static enum status refuse(const char *text)
{
	static const char *const words[] = { "signal", "failure", "aer" };
	struct nearest nearest = { .word = text };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		nearest_offer(&nearest, words[i]);
	say("--trigger: got \"%s\", expected signal, failure, aer, kmsg:TEXT, SYSTEM:EVENT [if FILTER] or silence:SYSTEM:EVENT,TIME",
	    text);
	hint_nearest(nearest.best);
	return STATUS_USAGE;
}

/* "EVENT" or "EVENT if FILTER", in the first length characters. */
static enum status parse_event(struct trigger *trigger, const char *text, size_t length)
{
	size_t name_length = MIN(strcspn(text, " \t"), length);
	const char *rest = text + name_length + strspn(text + name_length, " \t");

	snprintf(trigger->event, sizeof(trigger->event), "%.*s", (int)name_length, text);
	trigger->by_device = !strcmp(trigger->event, "aer");
	if (trigger->by_device)
		text_copy(trigger->event, sizeof(trigger->event), "ras:aer_event");
	if (name_length >= sizeof(trigger->event) || !strchr(trigger->event, ':'))
		return refuse(trigger->text);
	if (rest >= text + length)
		return STATUS_OK;
	if (!starts_with(rest, "if ") || rest + strlen("if ") >= text + length)
		return refuse(trigger->text);
	rest += strlen("if ");
	trigger->filter = strndup(rest, (size_t)(text + length - rest));
	return trigger->filter ? STATUS_OK : fail("out of memory");
}

static enum status parse_silence(struct trigger *trigger, const char *text)
{
	const char *comma = strrchr(text, ',');

	trigger->kind = TRIGGER_SILENCE;
	if (!comma || parse_duration(comma + 1 + strspn(comma + 1, " "), &trigger->silence_ns) ||
	    trigger->silence_ns < NS_PER_MS || trigger->silence_ns > MAX_SILENCE_NS)
		return misuse(
			"--trigger: got \"%s\", expected it to end in a time from 1 ms to 365 d, as in silence:i2c:i2c_result,5s",
			trigger->text);
	return parse_event(trigger, text, (size_t)(comma - text));
}

static enum status parse(struct trigger *trigger, const char *text)
{
	if (starts_with(text, "silence:"))
		return parse_silence(trigger, text + strlen("silence:"));
	if (!starts_with(text, "kmsg:"))
		return parse_event(trigger, text, strlen(text));
	trigger->kind = TRIGGER_LOG;
	text += strlen("kmsg:");
	if (!*text || !text_copy(trigger->event, sizeof(trigger->event), text))
		return misuse("--trigger: kmsg: takes from 1 to %zu characters to look for",
			      sizeof(trigger->event) - 1);
	return STATUS_OK;
}

enum status trigger_add(struct trigger **list, const char *text)
{
	size_t count = 0;

	if (!strcmp(text, "signal") || !strcmp(text, "failure"))
		return STATUS_OK;
	for (; *list; list = &(*list)->next)
		count++;
	if (count == MAX_TRIGGERS)
		return misuse("--trigger may be given at most %d times", MAX_TRIGGERS);
	*list = malloc(sizeof(**list));
	if (!*list)
		return fail("out of memory");
	**list = (struct trigger){ .text = text };
	return parse(*list, text);
}

const struct trigger *trigger_for_line(const struct trigger *list, const char *line)
{
	while (list && (list->kind != TRIGGER_LOG || !strstr(line, list->event)))
		list = list->next;
	return list;
}
