// SPDX-License-Identifier: MIT
/* CSV and JSON Lines. A file holds one table, so that its columns are fixed. */
#include "agent/base/output_file.h"
#include "agent/desk/decode/event_types.h"
#include "agent/desk/decode/ptt_reader.h"
#include "agent/desk/export/event_export.h"
#include "agent/desk/export/export.h"
#include "agent/desk/export/tlp_export.h"
#include "proto/perf/perf_file.h"

static bool has_tracepoints(const struct capture *capture)
{
	for (size_t i = 0; i < capture->events.event_count; i++)
		if (perf_attr_from(capture->events.events[i].attr).type == PERF_TYPE_TRACEPOINT)
			return true;
	return false;
}

static bool has_samples(const struct capture *capture)
{
	for (size_t i = 0; i < capture->events.event_count; i++) {
		struct perf_attr attr = perf_attr_from(capture->events.events[i].attr);

		if (!event_is_dummy(&attr))
			return true;
	}
	return false;
}

static enum export_table choose_table(const struct capture *capture,
				      const struct export_target *target)
{
	if (target->table)
		return target->table;
	if (description_find(&capture->description, SECTION_COUNTERS, 0).bytes) {
		if (!has_samples(capture))
			return EXPORT_COUNTERS;
		say("--table counters gives this capture's counters");
	}
	if (!capture_has_pcie_trace(capture) || !selection_has_tlps(target->selection))
		return EXPORT_EVENTS;
	if (has_tracepoints(capture))
		say("writing the TLPs; --table events gives this capture's tracepoints");
	return EXPORT_TLPS;
}

static enum status export_table(struct reader *reader, const struct export_target *target,
				enum table_format format)
{
	static enum status (*const writers[])(struct reader *, const struct selection *,
					      struct table *) = {
		[EXPORT_TLPS] = tlp_table_export,
		[EXPORT_EVENTS] = event_table_export,
		[EXPORT_GAPS] = gap_table_export,
		[EXPORT_COUNTERS] = counter_table_export,
	};
	struct output_file file;
	struct table table = { .out = &file.writer, .format = format };
	enum status status;

	if (target->table == EXPORT_TLPS &&
	    (target->selection->task_count || target->selection->by_cpu))
		return misuse(
			"--table tlps: a TLP has no task and no CPU; --requester selects TLPs");
	status = output_file_open(&file, target->path, target->flags);
	if (!status)
		status = writers[choose_table(reader_capture(reader), target)](
			reader, target->selection, &table);
	if (!status && reader_status(reader) == STATUS_FAILED)
		status = STATUS_FAILED;
	if (!status)
		status = selection_check_matches(target->selection);
	if (!status)
		status = output_file_commit(&file);
	output_file_close(&file);
	return status;
}

static enum status export_csv(struct reader *reader, const struct export_target *target)
{
	return export_table(reader, target, TABLE_CSV);
}

const struct export_row csv_export = {
	.name = "csv",
	.is_table = true,
	.write = export_csv,
};

static enum status export_jsonl(struct reader *reader, const struct export_target *target)
{
	return export_table(reader, target, TABLE_JSONL);
}

const struct export_row jsonl_export = {
	.name = "jsonl",
	.is_table = true,
	.write = export_jsonl,
};
