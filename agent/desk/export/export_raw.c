// SPDX-License-Identifier: MIT
/*
 * Exports the AUX bytes of one source after another. The first source is written as it is read, and
 * the others are queued until the end.
 */
#include <stdlib.h>

#include "agent/base/output_file.h"
#include "agent/desk/base/queue_pool.h"
#include "agent/desk/export/export.h"

#define QUEUE_MEMORY_BYTES ((size_t)1 << 20)

/* Returns a source number below which no source has AUX data. */
static uint16_t first_aux_source(const struct capture *capture)
{
	const struct event_table *table = &capture->events;

	for (size_t i = 0; i < table->source_count; i++)
		if (table->sources[i].trace_kind)
			return table->sources[i].number;
	return capture->identity.origin == ORIGIN_REPLAY ? 1 : 0;
}

static enum status copy_sources(struct reader *reader, struct byte_queue *queues,
				struct writer *out)
{
	struct queue_pool pool = { .spill.memory_bytes = QUEUE_MEMORY_BYTES };
	const struct capture *capture = reader_capture(reader);
	uint16_t first = first_aux_source(capture), last = 0;
	struct piece piece;

	while (!out->error && !pool.spill.failed && reader_next(reader, &piece)) {
		if (piece.type == FRAME_AUX && piece.source == first)
			write_bytes(out, piece.data.data, piece.data.bytes);
		else if (piece.type == FRAME_AUX)
			queue_pool_put(&pool, &queues[piece.source], piece.data);
		last = MAX(last, piece.source);
	}
	for (size_t source = 0; source <= last; source++)
		if (queues[source].bytes)
			queue_pool_drain(&pool, &queues[source], out);
	spill_free(&pool.spill);
	if (pool.spill.failed || reader_status(reader) == STATUS_FAILED)
		return STATUS_FAILED;
	if (!out->position)
		say("%s holds no AUX trace, so the output is empty; --to perf has its records",
		    capture->name);
	return STATUS_OK;
}

static enum status export_raw(struct reader *reader, const struct export_target *target)
{
	struct byte_queue *queues = calloc(SOURCE_NUMBERS, sizeof(*queues));
	struct output_file file;
	enum status status;

	if (!queues)
		return fail("out of memory");
	status = output_file_open(&file, target->path, target->flags);
	if (!status)
		status = copy_sources(reader, queues, &file.writer);
	if (!status)
		status = output_file_commit(&file);
	output_file_close(&file);
	free(queues);
	return status;
}

const struct export_row raw_export = {
	.name = "raw",
	.flags = OUTPUT_BINARY,
	.is_whole = true,
	.write = export_raw,
};
