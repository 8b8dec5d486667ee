// SPDX-License-Identifier: MIT
#include "agent/desk/collector/metrics.h"

#include <inttypes.h>

#include "platform/fs/folder.h"

enum agent_figure {
	AGENT_CONNECTIONS,
	AGENT_ARMED,
	AGENT_EXPECTED,
	AGENT_CONTACT,
	AGENT_STORED,
	AGENT_HELD,
	AGENT_GAPS,
	AGENT_WINDOWS,
	AGENT_LAST_WINDOW,
	AGENT_EXPIRY,
	AGENT_MACHINES,
	AGENT_FIGURES,
};

enum machine_figure {
	MACHINE_EXPECTED,
	MACHINE_FIRST_CONTACT,
	MACHINE_CONTACT,
	MACHINE_FIGURES,
};

/* Each is a name, a space and its help. */
static const char *const agent_families[AGENT_FIGURES] = {
	[AGENT_CONNECTIONS] = "agent_connections Its connections.",
	[AGENT_ARMED] = "agent_armed 1 for a flight recorder, until it ends by intent.",
	[AGENT_EXPECTED] = "agent_expected 1 while it is armed, or its last capture has not ended.",
	[AGENT_CONTACT] = "agent_last_contact_timestamp_seconds When it was last heard from.",
	[AGENT_STORED] = "agent_stored_bytes_total Its bytes that were synced.",
	[AGENT_HELD] = "agent_store_bytes Its bytes in the store.",
	[AGENT_GAPS] = "agent_gaps_total The gaps that it recorded.",
	[AGENT_WINDOWS] = "agent_flight_windows_total Its flight windows.",
	[AGENT_LAST_WINDOW] = "agent_last_window_timestamp_seconds When its last one came, or 0.",
	[AGENT_EXPIRY] = "agent_certificate_expiry_timestamp_seconds When its certificate ends.",
	[AGENT_MACHINES] = "agent_machines Machines with its certificate, connected or expected.",
};

static const char *const machine_families[MACHINE_FIGURES] = {
	[MACHINE_EXPECTED] = "machine_expected As agent_expected, for one boot of one machine.",
	[MACHINE_FIRST_CONTACT] = "machine_first_contact_timestamp_seconds When it first came.",
	[MACHINE_CONTACT] = "machine_last_contact_timestamp_seconds When it was last heard from.",
};

static void read_account(struct account *account, uint64_t figures[AGENT_FIGURES])
{
	const struct amounts *amounts = &account->amounts;

	figures[AGENT_CONNECTIONS] = amount_of(amounts, AMOUNT_CONNECTIONS);
	figures[AGENT_ARMED] = account->armed;
	figures[AGENT_EXPECTED] = account->armed || account->unfinished;
	figures[AGENT_CONTACT] = account->contact_wall_ns / NS_PER_S;
	figures[AGENT_STORED] = amount_of(amounts, AMOUNT_STORED_BYTES);
	figures[AGENT_HELD] = held_bytes(amounts);
	figures[AGENT_GAPS] = amount_of(amounts, AMOUNT_GAPS);
	figures[AGENT_WINDOWS] = amount_of(amounts, AMOUNT_WINDOWS);
	figures[AGENT_LAST_WINDOW] = account->window_wall_ns / NS_PER_S;
	figures[AGENT_EXPIRY] = account->expiry_s;
	figures[AGENT_MACHINES] = machines_count(&account->machines);
}

static int name_length(const char *family)
{
	return (int)strcspn(family, " ");
}

/* If type is NULL, a name that ends in _total is a counter, and any other a gauge. */
static void begin_family(struct writer *out, const char *family, const char *type)
{
	write_format(out, "# HELP auxtap_%s\n# TYPE auxtap_%.*s %s\n", family, name_length(family),
		     family,
		     type			 ? type
		     : strstr(family, "_total ") ? "counter"
						 : "gauge");
}

/* Labels need no escaping: a valid agent name has no quote, backslash or newline. */
static void write_labelled(struct writer *out, const char *family, const char *label,
			   const char *word, uint64_t value)
{
	write_format(out, "auxtap_%.*s{%s=\"%s\"} %" PRIu64 "\n", name_length(family), family,
		     label, word, value);
}

static void write_single(struct writer *out, const char *family, uint64_t value)
{
	begin_family(out, family, NULL);
	write_format(out, "auxtap_%.*s %" PRIu64 "\n", name_length(family), family, value);
}

static void write_delays(struct writer *out, const char *family, const struct delays *delays)
{
	int length = name_length(family);
	uint64_t count = 0;

	begin_family(out, family, "histogram");
	for (size_t i = 0; i < DELAY_BUCKETS; i++) {
		write_format(out, "auxtap_%.*s_bucket{le=\"", length, family);
		if (i < DELAY_BUCKETS - 1)
			write_format(out, "%g", (double)delay_bound_ns(i) / NS_PER_S);
		else
			write_string(out, "+Inf");
		write_format(out, "\"} %" PRIu64 "\n", count += delays->buckets[i]);
	}
	write_format(out, "auxtap_%.*s_sum %.6f\nauxtap_%.*s_count %" PRIu64 "\n", length, family,
		     (double)delays->total_ns / NS_PER_S, length, family, count);
}

static void write_refusals(struct writer *out, const struct counters *counters)
{
	static const char family[] = "refusals_total Connections that were refused or ended.";
	static const char *const causes[REFUSAL_CODES] = {
		[REFUSE_VERSION] = "version",
		[REFUSE_PROTOCOL] = "protocol",
		[REFUSE_NAME] = "name",
		[REFUSE_STORE] = "store",
		[REFUSE_REPLACED] = "replaced",
		[REFUSE_STOPPING] = "stopping",
		[REFUSE_HOLE_FILLED] = "hole_filled",
		[REFUSE_SILENCE] = "silence",
		[REFUSE_TOO_MANY] = "too_many",
		[REFUSE_QUOTA] = "quota",
	};

	begin_family(out, family, NULL);
	for (size_t code = REFUSE_NONE + 1; code < REFUSAL_CODES; code++)
		write_labelled(out, family, "cause", causes[code], counters->refusals[code]);
	write_labelled(out, family, "cause", "handshake", counters->failed_handshakes);
	write_labelled(out, family, "cause", "crowded", counters->over_pending_limit);
}

static void write_intake(struct writer *out, const struct inventory *inventory)
{
	const struct amounts *totals = &inventory->accounts->totals;
	const struct counters *counters = inventory->counters;

	write_single(out, "connections Open connections.", counters->connections);
	write_single(out, "connections_limit The most that it takes.", counters->max_connections);
	write_single(out, "stored_bytes_total Bytes synced.",
		     amount_of(totals, AMOUNT_STORED_BYTES));
	write_single(out, "stored_frames_total Frames synced.", amount_of(totals, AMOUNT_FRAMES));
	write_single(out, "gaps_total Gaps that agents recorded.", amount_of(totals, AMOUNT_GAPS));
	write_single(out, "lost_bytes_total Trace bytes in those, where known.",
		     amount_of(totals, AMOUNT_LOST_BYTES));
	write_single(out, "flight_windows_total Flight windows.",
		     amount_of(totals, AMOUNT_WINDOWS));
	write_delays(out, "sync_seconds The time of a sync.", &counters->syncs);
	write_delays(out, "ack_delay_seconds From a frame's arrival until it is synced.",
		     &counters->acknowledgements);
	write_refusals(out, counters);
}

static void write_store(struct writer *out, const struct inventory *inventory)
{
	const struct amounts *totals = &inventory->accounts->totals;
	const struct counters *counters = inventory->counters;
	struct disk_space space;

	if (!folder_disk_space(inventory->store->lock, &space)) {
		write_single(out, "disk_free_bytes Room on the store's disk.", space.free_bytes);
		write_single(out, "disk_size_bytes The size of that disk.", space.bytes);
	}
	write_single(out, "store_bytes Bytes in the store.", held_bytes(totals));
	write_single(out, "store_writable 0 from a failed write until a good one.",
		     !inventory->store->unwritable);
	write_single(out, "sealed_files_total Files sealed.", counters->sealed_files);
	write_single(out, "deleted_files_total Files deleted.", counters->deleted_files);
	write_single(out, "shipped_files_total Good runs of --on-seal.", counters->shipped_files);
	write_single(out, "shipping_failures_total Failed runs.", counters->shipping_failures);
	write_single(out, "shipping_backlog_files Files that wait for --on-seal.",
		     amount_of(totals, AMOUNT_BACKLOG_FILES));
	write_single(out, "shipping_backlog_bytes Their size.",
		     amount_of(totals, AMOUNT_BACKLOG_BYTES));
}

static void write_agents(struct writer *out, struct account *newest)
{
	uint64_t connected = 0, armed = 0, figures[AGENT_FIGURES];

	for (const struct account *account = newest; account; account = account->older) {
		connected += amount_of(&account->amounts, AMOUNT_CONNECTIONS) > 0;
		armed += account->armed;
	}
	write_single(out, "agents_connected Agents with a connection.", connected);
	write_single(out, "agents_armed Agents with an armed flight recorder.", armed);
	for (size_t i = 0; i < AGENT_FIGURES; i++) {
		begin_family(out, agent_families[i], NULL);
		for (struct account *account = newest; account; account = account->older) {
			read_account(account, figures);
			if (figures[AGENT_CONTACT])
				write_labelled(out, agent_families[i], "agent", account->name,
					       figures[i]);
		}
	}
}

struct machine_lines {
	struct writer *out;
	enum machine_figure figure;
	const char *agent;
};

static void write_machine(void *context, const struct machine *machine)
{
	const struct machine_lines *lines = context;
	const struct machine_label *label = &machine->label;
	const char *family = machine_families[lines->figure];
	const uint64_t figures[MACHINE_FIGURES] = {
		[MACHINE_EXPECTED] = machine_is_expected(machine),
		[MACHINE_FIRST_CONTACT] = machine->first_wall_ns / NS_PER_S,
		[MACHINE_CONTACT] = machine->contact_wall_ns / NS_PER_S,
	};

	write_format(
		lines->out,
		"auxtap_%.*s{agent=\"%s\",machine=\"%s\",boot=\"%s\",host=\"%s\",address=\"%s\"} %" PRIu64
		"\n",
		name_length(family), family, lines->agent, machine_id_text(&label->said).text,
		label->said.boot, label->said.host, label->address.text, figures[lines->figure]);
}

static void write_machines(struct writer *out, struct account *newest)
{
	for (enum machine_figure figure = 0; figure < MACHINE_FIGURES; figure++) {
		begin_family(out, machine_families[figure], NULL);
		for (struct account *account = newest; account; account = account->older)
			machines_visit(&account->machines, write_machine,
				       &(struct machine_lines){ out, figure, account->name });
	}
}

void metrics_write(struct writer *out, const struct inventory *inventory)
{
	static const char build[] = "build_info The version, as a label.";

	begin_family(out, build, NULL);
	write_labelled(out, build, "version", AUXTAP_VERSION, 1);
	write_single(out, "certificate_expiry_timestamp_seconds When its own certificate ends.",
		     inventory->counters->own_expiry_s);
	write_single(out, "ca_expiry_timestamp_seconds When the first certificate in --ca ends.",
		     inventory->counters->ca_expiry_s);
	write_intake(out, inventory);
	write_store(out, inventory);
	write_agents(out, inventory->accounts->newest);
	write_machines(out, inventory->accounts->newest);
}

const char *metrics_unhealthy_reason(const struct inventory *inventory)
{
	const struct counters *counters = inventory->counters;

	if (counters->stopping)
		return "stopping";
	if (inventory->store->unwritable)
		return "the store cannot be written";
	return counters->connections >= counters->max_connections ? "full" : NULL;
}
