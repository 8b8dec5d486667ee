// SPDX-License-Identifier: MIT
/* A perf.data file as a source. */
#include <errno.h>
#include <stdlib.h>

#include "agent/node/recorder/workers.h"
#include "agent/node/source/source.h"
#include "agent/store/perf_input.h"
#include "proto/base/text.h"
#include "proto/codec/trace_kind.h"

#define PIECES_PER_DRAIN 16 /* For each thread that compresses. */

/*
 * An AUX area, which the trace fills at the replay's rate. Like a tracer, it stops when it is full,
 * and starts again once the recorder has emptied it. All is reckoned in the times at which pieces
 * are due, so the data needs no copy.
 */
struct area {
	uint64_t fill_ns;    /* How long it takes to fill. 0 if there is no area. */
	uint64_t stop_ns;    /* When it became full. 0 while it runs. */
	uint64_t restart_ns; /* When it was empty again. 0 until then. */
	struct piece gap;    /* What has been lost and is not yet listed. */
};

struct replay {
	struct area area;
	struct perf_input *input;
	uint64_t rate, loops_left;
	uint64_t due_ns;  /* When the next piece may go. */
	bool starved;	  /* A pipe had nothing. */
	int worker_error; /* The first that a worker met in reading the file. */
};

static uint64_t time_of(const struct replay *replay, uint64_t bytes)
{
	return bytes * NS_PER_S / replay->rate;
}

static enum status replay_start(struct source *source)
{
	struct replay *replay = source->state;

	replay->due_ns = clock_steady_ns();
	return STATUS_OK;
}

static uint64_t replay_arm(struct source *source, struct pollfd *polls)
{
	const struct replay *replay = source->state;

	polls[0] = (struct pollfd){ .fd = replay->starved ? perf_input_fd(replay->input) : -1,
				    .events = POLLIN };
	return replay->starved || source->wants_room ? CLOCK_NEVER : replay->due_ns;
}

static void commit_oldest(struct source *source, struct workers *workers)
{
	const struct finished_piece *finished = workers_take(workers);
	struct replay *replay = source->state;

	if (!replay->worker_error)
		replay->worker_error = finished->error;
	if (!replay->worker_error)
		recorder_add_compressed(source->recorder, &finished->piece, finished->frame);
}

static void commit_all(struct source *source)
{
	struct workers *workers = workers_of(source->recorder);

	while (workers && workers_held(workers))
		commit_oldest(source, workers);
}

/* Whether one more piece will fit behind those that the workers hold. */
static bool has_room(struct source *source)
{
	struct workers *workers = workers_of(source->recorder);
	size_t bound = FRAME_BOUND(source->recorder->piece_bytes);

	while (workers && workers_held(workers) &&
	       !recorder_fits(source->recorder, (workers_held(workers) + 1) * bound))
		commit_oldest(source, workers);
	return recorder_has_room(source->recorder);
}

/* The workers, if the next piece is theirs. They sleep until the replay is a whole piece late. */
static struct workers *workers_for_next(const struct source *source)
{
	struct workers *workers = workers_of(source->recorder);
	const struct replay *replay = source->state;

	if (!workers || !replay->rate || workers_held(workers))
		return workers;
	return clock_steady_ns() - replay->due_ns >= time_of(replay, source->recorder->piece_bytes)
		       ? workers
		       : NULL;
}

static void add_piece(struct source *source, const struct piece *piece, struct workers *workers)
{
	const struct replay *replay = source->state;

	if (!workers) {
		recorder_add(source->recorder, piece);
		return;
	}
	if (workers_are_full(workers))
		commit_oldest(source, workers);
	if (piece->data.data)
		workers_give_copy(workers, piece);
	else
		workers_give_unread(workers, piece, perf_input_fd(replay->input),
				    perf_input_unread_at(replay->input));
}

static void add_gap(struct source *source, const struct piece *piece)
{
	commit_all(source);
	recorder_gap(source->recorder, piece->source, piece->gap);
}

/*
 * The modelled AUX area serves to measure whether the workers keep up with a tracer, so a board
 * without workers leaves it out.
 */
static bool has_area(const struct replay *replay)
{
	return BOARD_MAX_WORKERS > 0 && replay->rate && replay->area.fill_ns;
}

static enum status list_loss(struct source *source)
{
	struct replay *replay = source->state;
	struct piece *lost = &replay->area.gap;

	if (has_area(replay) && lost->gap.aux_bytes)
		add_gap(source, lost);
	lost->gap.aux_bytes = 0;
	return STATUS_OK;
}

static enum status replay_flush(struct source *source, uint64_t until_ns)
{
	(void)until_ns;
	return list_loss(source);
}

static void lose(struct source *source, const struct piece *piece)
{
	struct replay *replay = source->state;
	struct piece *lost = &replay->area.gap;

	if (piece->source != lost->source)
		list_loss(source);
	if (!lost->gap.aux_bytes) {
		lost->source = piece->source;
		lost->gap = (struct gap){
			.cause = GAP_HARDWARE_STOP,
			.since_ns = replay->area.stop_ns + source->recorder->clock_offset_ns,
			.aux_offset = piece->place.offset,
		};
	}
	lost->gap.aux_bytes += piece->data.bytes;
}

/* Whether the next piece came while the area was stopped. Pieces with the workers still fill it. */
static bool misses_area(struct source *source)
{
	struct workers *workers = workers_of(source->recorder);
	struct replay *replay = source->state;
	struct area *area = &replay->area;
	uint64_t held_bytes = workers ? workers_held(workers) * source->recorder->piece_bytes : 0;
	uint64_t full_ns = replay->due_ns + area->fill_ns - time_of(replay, held_bytes);

	if (!area->stop_ns && clock_steady_ns() > full_ns)
		area->stop_ns = full_ns;
	if (!area->stop_ns || replay->due_ns < area->stop_ns)
		return false;
	if (!area->restart_ns) {
		commit_all(source);
		area->restart_ns = clock_steady_ns();
	}
	if (replay->due_ns < area->restart_ns)
		return true;
	list_loss(source);
	area->stop_ns = area->restart_ns = 0;
	/* Passing over what was lost takes time that hardware would not need. */
	replay->due_ns = clock_steady_ns();
	return false;
}

static void pass_on(struct source *source, const struct piece *piece, struct workers *workers,
		    bool missed)
{
	struct replay *replay = source->state;

	if (piece->type == FRAME_GAP)
		add_gap(source, piece);
	else if (piece->type == FRAME_AUX && missed)
		lose(source, piece);
	else if (piece->type != FRAME_END)
		add_piece(source, piece, workers);
	else if (--replay->loops_left)
		perf_input_rewind(replay->input);
	else
		source->finished = true;
	if (replay->rate)
		replay->due_ns += time_of(replay, piece->data.bytes);
}

static enum status pass_on_what_is_due(struct source *source)
{
	struct workers *workers = workers_of(source->recorder);
	size_t most = PIECES_PER_DRAIN * (workers ? 1 + workers_count(workers) : 1);
	struct replay *replay = source->state;

	for (size_t i = 0; i < most && !source->finished; i++) {
		struct piece piece;
		bool missed;
		int error;

		source->wants_room = !replay->rate && !has_room(source);
		if (source->wants_room || clock_steady_ns() < replay->due_ns)
			break;
		/* It is not the recorder that was late if a pipe had nothing for it. */
		if (has_area(replay) && replay->starved && !replay->area.stop_ns)
			replay->due_ns = clock_steady_ns();
		missed = has_area(replay) && misses_area(source);
		workers = workers_for_next(source);
		if (BOARD_MAX_WORKERS)
			perf_input_leave_unread(replay->input, workers || missed);
		error = perf_input_next(replay->input, &piece);
		replay->starved = error == -EAGAIN;
		if (error)
			return replay->starved ? STATUS_OK : STATUS_FAILED;
		pass_on(source, &piece, workers, missed);
	}
	return STATUS_OK;
}

static enum status replay_drain(struct source *source, const struct pollfd *polls)
{
	const struct replay *replay = source->state;
	enum status status = pass_on_what_is_due(source);

	(void)polls;
	commit_all(source);
	if (BOARD_MAX_WORKERS && replay->worker_error)
		return fail("cannot read %s: %s", perf_input_name(replay->input),
			    replay->worker_error == -ENODATA ? "it has become shorter"
							     : error_text(replay->worker_error));
	return status;
}

static void replay_close(struct source *source)
{
	struct replay *replay = source->state;

	perf_input_close(replay->input);
	free(replay);
}

static enum status replay_open(struct source *source, const struct source_setup *setup)
{
	static const struct source_ops ops = {
		.start = replay_start,
		.arm = replay_arm,
		.drain = replay_drain,
		.flush = replay_flush,
		.stop = list_loss,
		.close = replay_close,
	};
	const struct replay_settings *settings = setup->replay;
	struct replay *replay = malloc(sizeof(*replay));
	enum status status;

	if (!replay)
		return fail("out of memory");
	*replay = (struct replay){ .rate = settings->rate, .loops_left = MAX(settings->loops, 1) };
	if (settings->aux_bytes)
		replay->area.fill_ns = time_of(replay, settings->aux_bytes);
	*source = (struct source){ .ops = &ops, .state = replay, .poll_count = 1 };
	status = settings->input
			 ? perf_input_adopt(&replay->input, settings->input, setup->piece_bytes,
					    setup->description, setup->identity)
			 : perf_input_open(&replay->input, settings->path, setup->piece_bytes,
					   setup->description, setup->identity);
	if (!status && BOARD_MAX_WORKERS > 0)
		source->wanted_workers = trace_kind(perf_input_trace_kind(replay->input))->workers;
	if (!status && replay->loops_left > 1 && !perf_input_can_rewind(replay->input))
		return misuse("--loop cannot read \"%s\" twice; save it to a file first",
			      settings->path);
	return status;
}

static bool is_needed(const struct source_setup *setup)
{
	return setup->replay;
}

const struct source_row replay_source = { .is_needed = is_needed, .open = replay_open };
