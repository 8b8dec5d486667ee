// SPDX-License-Identifier: MIT
/* Which packets did the kernel drop, for what reason and in which function? */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/analyses/analysis.h"
#include "agent/desk/base/tally.h"
#include "agent/desk/base/text_cells.h"
#include "agent/desk/decode/field_meaning.h"

#define MAX_ROWS   1024
#define SHOWN_ROWS 12
/* A healthy network drops a stray packet now and then, but not this many within a second. */
#define BULK_DROPS	 20
#define REASON_COLUMNS	 24
#define FUNCTION_COLUMNS 36

enum {
	HIT_DROP,
	HIT_UDP_FULL, /* It names the port, just before the drop and on the same CPU. */
};

enum severity {
	HARMLESS, /* Nobody wanted the packet any more, or it was never ours. */
	BAD_IN_BULK,
	ALWAYS_BAD, /* A queue was full, or the packet was damaged. */
};

struct drop_cause {
	enum severity severity;
	struct occurrence all;
	char task[TASK_NAME_SIZE]; /* What was running at the first. */
	uint64_t second_ns, in_second;
	bool came_in_bulk;
	uint16_t port; /* Of the first, or 0. */
	bool has_other_ports;
};

struct packet_drops {
	struct tally rows; /* The group is the reason, and the name is the function. */
	struct drop_cause causes[MAX_ROWS + 1];
	uint16_t full_port[MAX_CPUS];
};

static const struct finding_kind dropped = { "dropped_packets", "Dropped packets", RANK_FAULT };

static enum severity severity_of(const char *reason, const char *function)
{
	static const char *const bad[] = {
		"*RCVBUFF",   "*BACKLOG",	 "*MEM",	 "FULL_RING",
		"QDISC_DROP", "QDISC_OVERLIMIT", "*QUEUEFULL",	 "*_OVERFLOW",
		"*_CSUM",     "TCP_OFO_DROP",	 "*QUEUE_PRUNE", NULL,
	};
	static const char *const harmless[] = {
		"QUEUE_PURGE",	     "*_CLOSE",	  "OTHERHOST",	  "UNHANDLED_PROTO",
		"*DISABLED",	     "TCP_OLD_*", "TCP_OFOMERGE", "TCP_FLAGS",
		"TCP_ABORT_ON_DATA", "CONSUMED",  NULL,
	};
	/* A kernel that gives no reason also comes this way when it tidies up. */
	static const char *const tidying[] = {
		"*purge*",	 "*release*",	 "*close*",    "*destruct*",
		"*kill_queues*", "*unix_*",	 "*netlink_*", "*packet_rcv*",
		"tcp_drop*",	 "*disconnect*", NULL,
	};

	if (any_glob_matches(bad, reason))
		return ALWAYS_BAD;
	if (any_glob_matches(harmless, reason) ||
	    ((!reason[0] || !strcmp(reason, "NOT_SPECIFIED")) &&
	     any_glob_matches(tidying, function)))
		return HARMLESS;
	return BAD_IN_BULK;
}

static struct tally_row *row_of(struct packet_drops *drops, const struct event_item *item)
{
	char reason[FIELD_MEANING_SIZE];
	struct short_text address;
	const char *function = NULL;
	uint64_t location = 0;

	if (!item_meaning(item, "reason", reason))
		reason[0] = '\0';
	if (item_field(item, "location", &location))
		function = symbols_in_kernel(item->symbols, location).function->name;
	if (!function)
		snprintf(address.text, sizeof(address.text), "%#" PRIx64, location);
	return tally_row(&drops->rows, reason, function ? function : address.text);
}

static void count_drop(struct packet_drops *drops, const struct event_item *item, uint16_t port)
{
	struct tally_row *row = row_of(drops, item);
	struct drop_cause *cause = &drops->causes[row->index];

	if (!row->count++) {
		cause->severity = severity_of(row->group, row->name);
		cause->all.time_ns = cause->second_ns = item->time_ns;
		cause->all.tid = item->sample.tid;
		cause->port = port;
		text_copy(cause->task, sizeof(cause->task),
			  item->task && item->sample.tid ? item->task : "");
	}
	if (item->time_ns - cause->second_ns > NS_PER_S) {
		cause->second_ns = item->time_ns;
		cause->in_second = 0;
	}
	cause->came_in_bulk |= ++cause->in_second == BULK_DROPS;
	cause->has_other_ports |= port && port != cause->port;
	cause->all.last_ns = item->time_ns;
}

static void take_hit(struct analysis *analysis, const struct event_item *item, size_t which)
{
	struct packet_drops *drops = analysis->state;
	uint16_t *full_port = &drops->full_port[item->sample.cpu % MAX_CPUS];
	uint64_t port = 0;

	if (which == HIT_UDP_FULL && !item_field(item, "lport", &port))
		item_field(item, "dport", &port);
	if (which == HIT_DROP && item->selected)
		count_drop(drops, item, *full_port);
	*full_port = (uint16_t)port;
}

static void take_event(struct analysis *analysis, const struct event_item *item)
{
	struct packet_drops *drops = analysis->state;

	if (item->kind == ITEM_LOSS)
		memset(drops->full_port, 0, sizeof(drops->full_port));
}

static bool is_finding(const struct drop_cause *cause)
{
	return cause->severity == ALWAYS_BAD ||
	       (cause->severity == BAD_IN_BULK && cause->came_in_bulk);
}

static void add_finding(struct findings *findings, const struct tally_row *row,
			const struct drop_cause *cause)
{
	char key[FINDING_KEY_SIZE], port[2 * sizeof(struct short_text)] = "";
	struct occurrence all = cause->all;
	struct finding *finding;

	snprintf(key, sizeof(key), "%s%sin %s", row->group, row->group[0] ? " " : "", row->name);
	all.key = key;
	all.task = cause->task;
	all.repeats = row->count - 1;
	finding = findings_note(findings, &dropped, all);
	if (!finding)
		return;
	finding->text_has_count = true;
	if (cause->port)
		snprintf(port, sizeof(port), ", for the full socket on UDP port %u%s", cause->port,
			 cause->has_other_ports ? " and others" : "");
	/* That task is often the sender, or a bystander: packets arrive in interrupts. */
	snprintf(finding->text, sizeof(finding->text), "%" PRIu64 " %s dropped%s%s%s%s%s%s",
		 row->count, row->count == 1 ? "packet was" : "packets were",
		 row->group[0] ? " as " : " ", key, port, cause->task[0] ? ", while " : "",
		 cause->task, cause->task[0] ? " ran" : "");
}

static void open_drops(struct analysis *analysis)
{
	struct packet_drops *drops = analysis->state;

	analysis->context->out_of_memory |= !tally_init(&drops->rows, MAX_ROWS);
}

static void finish(struct analysis *analysis)
{
	struct packet_drops *drops = analysis->state;

	tally_sort(&drops->rows);
	analysis->context->table_overflowed |= tally_overflowed(&drops->rows);
	for (const struct tally_row *row = drops->rows.rows;
	     row < drops->rows.rows + drops->rows.count; row++)
		if (is_finding(&drops->causes[row->index]))
			add_finding(&analysis->context->findings, row, &drops->causes[row->index]);
	analysis_add_check(analysis,
			   (struct check){ "dropped packets", "skb:kfree_skb of all tasks", "net",
					   analysis_has_every_hit(analysis, "skb:kfree_skb") });
}

static void write_text(struct analysis *analysis, struct writer *out)
{
	const struct packet_drops *drops = analysis->state;

	if (drops->rows.count)
		write_format(out, "\nDropped packets\n  %-*s  %-*s %12s\n", REASON_COLUMNS,
			     "REASON", FUNCTION_COLUMNS, "FUNCTION", "COUNT");
	for (size_t i = 0; i < MIN(drops->rows.count, SHOWN_ROWS); i++) {
		const struct tally_row *row = &drops->rows.rows[i];

		write_cell(out, row->group, REASON_COLUMNS);
		write_cell(out, row->name, FUNCTION_COLUMNS);
		write_format(out, " %12" PRIu64 "%s\n", row->count,
			     is_finding(&drops->causes[row->index]) ? "" : "  (no finding)");
	}
	write_rest_count(out, drops->rows.count, SHOWN_ROWS);
}

static void write_json(struct analysis *analysis, struct json *json, size_t most_rows)
{
	const struct packet_drops *drops = analysis->state;

	json_begin_array(json, "drops");
	for (size_t i = 0; i < MIN(drops->rows.count, most_rows); i++) {
		const struct tally_row *row = &drops->rows.rows[i];

		json_begin_object(json, NULL);
		json_string(json, "reason", row->group[0] ? row->group : NULL);
		json_string(json, "function", row->name);
		json_number(json, "count", row->count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void close_drops(struct analysis *analysis)
{
	struct packet_drops *drops = analysis->state;

	tally_free(&drops->rows);
}

const struct analysis_row packet_drops_analysis = {
	.finding_kinds = (const struct finding_kind *const[]){ &dropped, NULL },
	.tracepoints = (const char *const[]){ [HIT_DROP] = "skb:kfree_skb",
					      [HIT_UDP_FULL] = "udp:udp_fail_queue_rcv_skb",
					      NULL },
	.state_bytes = sizeof(struct packet_drops),
	.open = open_drops,
	.take_event = take_event,
	.take_hit = take_hit,
	.finish = finish,
	.write_text = write_text,
	.write_json = write_json,
	.close = close_drops,
};
