// SPDX-License-Identifier: MIT
/*
 * Turns pieces into perf records. perf decodes only one kind of trace in a file, so each kind gets
 * a file of its own.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "agent/desk/base/queue_pool.h"
#include "agent/desk/base/slice_info.h"
#include "agent/desk/export/export.h"
#include "agent/desk/export/perf/perf_log.h"
#include "agent/desk/export/perf/perf_loss.h"
#include "agent/desk/export/perf/perf_output.h"
#include "agent/desk/export/perf/perf_unloads.h"
#include "agent/desk/export/perf/perf_vdso.h"
#include "agent/desk/export/perf/symbol_file.h"
#include "agent/desk/export/slice/slicer.h"
#include "proto/codec/trace_kind.h"

/* This holds all but the last frame of one hisi_ptt commit, so that needs no scratch file. */
#define QUEUE_MEMORY_BYTES ((size_t)4 << 20)
/* perf keeps a payload's size in an int. */
#define MAX_PAYLOAD_BYTES GIB

/*
 * A commit is the trace that the kernel handed over at one time, which becomes one AUXTRACE record.
 * This collects a source's frames until the one that ends the commit.
 */
struct commit {
	struct aux_place place;
	struct byte_queue queue;
};

struct perf_export {
	const struct capture *capture;
	struct perf_features features;
	struct perf_output outputs[TRACE_KINDS];
	size_t output_count;
	struct symbol_file symbols;
	struct perf_unloads unloads;
	struct queue_pool pool;
	/* This is one more than the highest source number that has had AUX data. */
	size_t source_end;
	struct commit commits[SOURCE_NUMBERS];
};

static struct perf_output *output_for(struct perf_export *export, uint32_t kind)
{
	size_t i = export->output_count - 1;

	while (i && !perf_output_takes(&export->outputs[i], kind))
		i--;
	return &export->outputs[i];
}

/* Writes the queued data, followed by last, as one AUXTRACE record. */
static void write_commit(struct perf_export *export, struct commit *commit, struct span last)
{
	struct perf_output *output = output_for(export, commit->place.kind);
	uint64_t bytes = commit->queue.bytes + last.bytes;
	uint64_t padded = bytes;

	if (export->capture->identity.origin == ORIGIN_LIVE)
		padded = ROUND_UP(bytes + trace_kind(commit->place.kind)->null_entry_bytes,
				  PERF_FILE_ALIGN);
	perf_output_auxtrace(output, &commit->place, padded);
	queue_pool_drain(&export->pool, &commit->queue, &output->file.writer);
	write_bytes(&output->file.writer, last.data, last.bytes);
	perf_output_zeros(output, (size_t)(padded - bytes));
}

static void flush_commit(struct perf_export *export, struct commit *commit)
{
	if (commit->queue.bytes)
		write_commit(export, commit, (struct span){ 0 });
}

static void take_aux(struct perf_export *export, const struct piece *piece)
{
	struct commit *commit = &export->commits[piece->source];
	const struct aux_place *place = &piece->place;

	export->source_end = MAX(export->source_end, (size_t)piece->source + 1);
	if (place->offset != commit->place.offset + commit->queue.bytes ||
	    place->queue != commit->place.queue || place->epoch != commit->place.epoch)
		flush_commit(export, commit);
	if (!commit->queue.bytes)
		commit->place = *place;
	if (piece->flags & FRAME_ENDS_COMMIT || commit->queue.bytes >= MAX_PAYLOAD_BYTES)
		write_commit(export, commit, piece->data);
	else
		queue_pool_put(&export->pool, &commit->queue, piece->data);
}

/*
 * These records are left out of the files for other kinds of trace, whose decoders would look for
 * data that is not there.
 */
static void write_without_aux_records(struct writer *out, struct span records)
{
	struct cursor cursor = cursor_over(records);
	struct perf_record record;

	while (perf_record_take(&cursor, &record))
		if (record.type != PERF_RECORD_AUX && record.type != PERF_RECORD_AUX_OUTPUT_HW_ID)
			write_bytes(out, record.whole.data, record.whole.bytes);
}

static void write_records(struct perf_export *export, uint16_t number, struct span records)
{
	const struct source_entry *source = source_with_number(&export->capture->events, number);

	if (export->capture->identity.origin == ORIGIN_LIVE)
		perf_unloads_notice(&export->unloads, records);
	for (size_t i = 0; i < export->output_count; i++) {
		struct perf_output *output = &export->outputs[i];

		if (source && source->trace_kind)
			perf_output_notice(output, records);
		if (!source || !source->trace_kind || perf_output_takes(output, source->trace_kind))
			write_bytes(&output->file.writer, records.data, records.bytes);
		else
			write_without_aux_records(&output->file.writer, records);
	}
}

static void take_gap(struct perf_export *export, const struct piece *piece)
{
	uint8_t storage[PERF_LOSS_MAX_BYTES];
	struct packer packer = packer_over(storage, sizeof(storage));

	if (gap_breaks_trace(&piece->gap))
		flush_commit(export, &export->commits[piece->source]);
	perf_loss_put(&packer, export->capture, piece);
	write_records(export, piece->source, packer_span(&packer));
}

static void take_log(struct perf_export *export, const struct piece *piece)
{
	struct cursor lines = cursor_over(piece->data);
	uint8_t storage[PERF_LOG_MAX_BYTES];
	struct log_line line;

	while (log_line_take(&lines, &line)) {
		struct packer packer = packer_over(storage, sizeof(storage));

		perf_log_put_sample(&packer, &line, export->features.shared_fields);
		perf_features_notice(&export->features, packer_span(&packer));
		write_records(export, piece->source, packer_span(&packer));
	}
}

static void write_to_all(void *opaque, struct span record)
{
	struct perf_export *export = opaque;

	for (size_t i = 0; i < export->output_count; i++)
		write_bytes(&export->outputs[i].file.writer, record.data, record.bytes);
}

static void take_piece(struct perf_export *export, const struct piece *piece)
{
	if (piece->flags & FRAME_STARTS_ROUND) {
		perf_unloads_end_round(&export->unloads);
		for (size_t i = 0; i < export->output_count; i++)
			perf_output_end_round(&export->outputs[i]);
	}
	if (piece->type == FRAME_AUX) {
		take_aux(export, piece);
	} else if (piece->type == FRAME_GAP) {
		take_gap(export, piece);
	} else if (piece->type == FRAME_LOG) {
		take_log(export, piece);
	} else if (piece->type == FRAME_RECORDS) {
		perf_features_notice(&export->features, piece->data);
		write_records(export, piece->source, piece->data);
	}
}

static bool can_go_on(const struct perf_export *export)
{
	for (size_t i = 0; i < export->output_count; i++)
		if (export->outputs[i].file.writer.error || export->outputs[i].index.failed)
			return false;
	return !export->pool.spill.failed;
}

static enum status open_outputs(struct perf_export *export, const struct export_target *target)
{
	uint32_t kinds[TRACE_KINDS] = { TRACE_NONE };
	enum status status = STATUS_OK;
	size_t count = 0;

	for (uint32_t kind = TRACE_NONE + 1; kind < TRACE_KINDS; kind++)
		if (description_find(&export->capture->description, SECTION_PERF_PRELUDE, kind)
			    .data)
			kinds[count++] = kind;
	if (count <= 1) {
		kinds[0] = TRACE_NONE;
		count = 1;
	} else if (!strcmp(target->path, "-")) {
		return misuse(
			"this capture has %zu kinds of trace, and perf needs a file for each: name one with -o",
			count);
	}
	for (size_t i = 0; i < count && !status; i++)
		status = perf_output_open(&export->outputs[export->output_count++], target->path,
					  target->flags, kinds[i]);
	for (size_t i = 0; i < count && !status; i++)
		status = perf_output_begin(&export->outputs[i], &export->features);
	return status;
}

static enum status finish_outputs(struct perf_export *export)
{
	/*
	 * If one output failed, the others were stopped early. Report that failure, and give none
	 * of them its final name.
	 */
	for (size_t i = 0; i < export->output_count; i++)
		if (export->outputs[i].file.writer.error || export->outputs[i].index.failed)
			return perf_output_finish(&export->outputs[i], &export->features);
	for (size_t i = 0; i < export->output_count; i++) {
		struct perf_output *output = &export->outputs[i];

		if (perf_output_finish(output, &export->features))
			return STATUS_FAILED;
		if (output->kind)
			say("the %s trace is in %s", trace_kind(output->kind)->name, output->path);
	}
	return symbol_file_commit(&export->symbols, export->outputs->path);
}

static void say_left_out(const struct event_entry *event, const char *field, uint64_t value)
{
	if (value)
		say("%s=%#" PRIx64 " of %s is left out, so that perf 6.1 opens the file", field,
		    value, event->name);
}

/* Warns of what the export leaves out, and of what perf will not be able to show. */
static void check_events(const struct perf_features *features)
{
	const struct event_table *table = &features->capture->events;
	bool tracepoints = false;

	for (size_t i = 0; i < table->event_count; i++) {
		struct perf_attr attr = perf_attr_from(table->events[i].attr);

		tracepoints |= attr.type == PERF_TYPE_TRACEPOINT;
		say_left_out(&table->events[i], "config3", attr.config3);
		say_left_out(&table->events[i], "config4", attr.config4);
	}
	if (tracepoints && !perf_feature(features, PERF_FEATURE_TRACING_DATA).data)
		say("%s lacks the formats of its tracepoints, without which perf will not show them",
		    features->capture->name);
	if (description_find(&features->capture->description, SECTION_COUNTERS, 0).data)
		say("perf.data has no place for the readings of --counter; --to axt and csv keep them");
}

static enum status convert(struct perf_export *export, struct slicer *slicer)
{
	struct piece piece;

	check_events(&export->features);
	if (slice_info_of(export->capture).flags & SLICE_SOME_TLPS)
		say("perf.data keeps the selected TLPs, but not their numbers, times and latencies; --to axt does");
	/*
	 * The vDSO goes into the cache before any sample is written, because a perf at the other
	 * end of a pipe is reading already.
	 */
	perf_vdso_add_to_cache(export->capture);
	while (can_go_on(export) && slicer_next(slicer, &piece))
		take_piece(export, &piece);
	perf_unloads_finish(&export->unloads);
	for (size_t source = 0; source < export->source_end; source++)
		flush_commit(export, &export->commits[source]);
	if (export->pool.spill.failed || slicer_has_failed(slicer))
		return STATUS_FAILED;
	perf_features_finish(&export->features);
	if (export->features.derived.error)
		return fail("out of memory");
	return finish_outputs(export);
}

static enum status export_perf(struct slicer *slicer, const struct export_target *target)
{
	const struct capture *capture = slicer_capture(slicer);
	struct perf_export *export;
	enum status status;

	if (!capture->events.event_count) {
		say("the list of events in %s is cut or damaged, and perf needs it", capture->name);
		hint("name another file of this capture as well, or save the trace with --to raw");
		return STATUS_FAILED;
	}
	export = calloc(1, sizeof(*export));
	if (!export)
		return fail("out of memory");
	export->capture = capture;
	export->unloads.write = write_to_all;
	export->unloads.context = export;
	export->pool.spill.memory_bytes = QUEUE_MEMORY_BYTES;
	status = perf_features_init(&export->features, capture);
	if (!status && !perf_unloads_init(&export->unloads))
		status = fail("out of memory");
	if (!status)
		status = open_outputs(export, target);
	if (!status)
		status =
			symbol_file_open(&export->symbols, capture, target, &export->outputs->file);
	if (!status)
		status = convert(export, slicer);
	for (size_t i = 0; i < export->output_count; i++)
		perf_output_close(&export->outputs[i]);
	symbol_file_close(&export->symbols);
	perf_features_free(&export->features);
	perf_unloads_free(&export->unloads);
	spill_free(&export->pool.spill);
	free(export);
	return status;
}

const struct export_row perf_export = {
	.name = "perf",
	.flags = OUTPUT_BINARY,
	.write_slice = export_perf,
};
