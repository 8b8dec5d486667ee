// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/log/incident.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/desk/base/wording.h"
#include "proto/base/text.h"

/* A quote spells "name [module]" with an offset after the name. */
static bool is_quoted(const struct incident *incident, const char *function)
{
	char spelling[LOG_FUNCTION_SIZE + sizeof(" +0x")];

	snprintf(spelling, sizeof(spelling), " %.*s+0x", (int)strcspn(function, " "), function);
	return strstr(incident->quote, spelling);
}

static void learn_place(struct incident *incident, const char *line)
{
	char function[LOG_FUNCTION_SIZE];

	if (!incident->opener->has_trace)
		return;
	if (!incident->task.name[0])
		log_task_in(line, &incident->task);
	if (!incident->call_count && log_stopped_function_in(line, function)) {
		if (!is_quoted(incident, function))
			text_copy(incident->functions, sizeof(incident->functions), function);
		/* A CPU that is stuck is mostly in a delay loop, whose caller is the culprit. */
		incident->call_count =
			MOST_TRACE_CALLS - (incident->opener->kind == &lockup_finding);
	} else if (incident->call_count < MOST_TRACE_CALLS && log_caller_in(line, function) &&
		   strcmp(function, incident->functions) != 0) {
		text_append(incident->functions, sizeof(incident->functions), "%s%s",
			    incident->functions[0] ? ", called from " : "", function);
		incident->call_count++;
	}
}

static void quote(struct incident *incident, const char *text)
{
	text_append(incident->quote, sizeof(incident->quote), "%s%.*s",
		    incident->quote[0] ? "; " : "", (int)(strlen(text) - ends_with(text, ".")),
		    text);
}

void incident_open(struct incident *incident, const struct opener *opener,
		   const struct event_item *item)
{
	const char *line = item->line.text;

	*incident = (struct incident){
		.opener = opener,
		.time_ns = item->time_ns,
		.last_ns = item->time_ns,
		.task.cpu = UINT32_MAX,
		.by_program = !log_is_kernels(&item->line),
		.has_died = opener->has_trace && log_is_oops_line(line),
	};
	quote(incident, line + strspn(line, " "));
	incident->quote_has_task = !incident->by_program && log_task_in(line, &incident->task);
	learn_place(incident, line);
}

static bool is_part(const struct incident *incident, const struct opener *opener,
		    const struct log_line *line)
{
	const struct opener *ours = incident->opener;

	if (!log_is_kernels(line))
		return false;
	if (!opener || (ours->may_die && !incident->has_died && log_is_oops_line(line->text)))
		return true;
	return opener->may_continue && ((ours->line_mark && strstr(line->text, ours->line_mark)) ||
					(ours->has_trace && log_is_detail(line)));
}

bool incident_take(struct incident *incident, const struct opener *opener,
		   const struct event_item *item)
{
	const char *line = item->line.text, *cause = log_cause_in(line);

	if (!is_part(incident, opener, &item->line))
		return false;
	incident->has_died |= log_is_oops_line(line);
	incident->last_ns = item->time_ns;
	if (cause)
		quote(incident, cause);
	learn_place(incident, line);
	return true;
}

/*
 * Repeats differ in their sectors, addresses and times, so a number that stands as a word becomes
 * "#". One within a name, as in "nvme0n1" or "0000:01:00.0", stays, and so does an error's "-110".
 */
static void spell_key(char key[FINDING_KEY_SIZE], const char *text)
{
	char *at = key;

	for (bool starts_word = true; *text && at < key + FINDING_KEY_SIZE - 1;) {
		size_t digits = starts_word ? strspn(text, "0123456789abcdefx") : 0;
		const char *rest = text + digits;
		bool is_number =
			digits && (isdigit((uint8_t)*text) || digits >= 2 * sizeof(uint32_t));

		if (is_number && !(*rest && strchr(":.-", *rest) && isxdigit((uint8_t)rest[1]))) {
			*at++ = '#';
			text = rest;
			starts_word = false;
		} else {
			starts_word = strchr(" =([#,:", *text) &&
				      (*text != ':' || (at > key && isalpha((uint8_t)at[-1])));
			*at++ = *text++;
		}
	}
	*at = '\0';
}

static void describe(const struct incident *incident, char text[FINDING_TEXT_SIZE])
{
	const struct log_task *task = &incident->task;
	const char *label = incident->by_program ? "a program logged: " : "";
	char who[TASK_NAME_SIZE + sizeof(struct short_text)] = "";

	if (incident->has_died && !strstr(incident->quote, "Oops"))
		label = "Oops: ";
	if (task->name[0] && !incident->quote_has_task)
		snprintf(who, sizeof(who), "; the task was %s (%" PRIu32 ")", task->name,
			 task->pid);
	snprintf(text, FINDING_TEXT_SIZE, "%s%s%s%s%s", label, incident->quote,
		 incident->functions[0] ? "; in " : "", incident->functions, who);
}

void incident_add_finding(const struct incident *incident, struct findings *findings)
{
	char text[FINDING_TEXT_SIZE], key[FINDING_KEY_SIZE];
	struct finding *finding;

	describe(incident, text);
	spell_key(key, text);
	finding = findings_note(findings, incident->opener->kind,
				(struct occurrence){ .key = key,
						     .time_ns = incident->time_ns,
						     .task = incident->task.name,
						     .tid = incident->task.pid });
	if (finding)
		text_copy(finding->text, sizeof(finding->text), text);
}
