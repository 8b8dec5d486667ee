// SPDX-License-Identifier: MIT
/* A perf.data file as a source. */
#include <errno.h>
#include <stdlib.h>

#include "agent/node/source/source.h"
#include "agent/store/perf_input.h"
#include "proto/base/text.h"

#define PIECES_PER_DRAIN 16

struct replay {
	struct perf_input *input;
	uint64_t rate, loops_left;
	uint64_t due_ns; /* When the next piece may go. */
	bool starved;	 /* A pipe had nothing. */
};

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

static void pass_on(struct source *source, const struct piece *piece)
{
	struct replay *replay = source->state;

	if (piece->type == FRAME_GAP)
		recorder_gap(source->recorder, piece->source, piece->gap);
	else if (piece->type != FRAME_END)
		recorder_add(source->recorder, piece);
	else if (--replay->loops_left)
		perf_input_rewind(replay->input);
	else
		source->finished = true;
	if (replay->rate)
		replay->due_ns += piece->data.bytes * NS_PER_S / replay->rate;
}

static enum status replay_drain(struct source *source, const struct pollfd *polls)
{
	struct replay *replay = source->state;

	(void)polls;
	for (int i = 0; i < PIECES_PER_DRAIN && !source->finished; i++) {
		struct piece piece;
		int error;

		source->wants_room = !replay->rate && !recorder_has_room(source->recorder);
		if (source->wants_room || clock_steady_ns() < replay->due_ns)
			break;
		error = perf_input_next(replay->input, &piece);
		replay->starved = error == -EAGAIN;
		if (error)
			return replay->starved ? STATUS_OK : STATUS_FAILED;
		pass_on(source, &piece);
	}
	return STATUS_OK;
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
		.close = replay_close,
	};
	const struct replay_settings *settings = setup->replay;
	struct replay *replay = malloc(sizeof(*replay));
	enum status status;

	if (!replay)
		return fail("out of memory");
	*replay = (struct replay){ .rate = settings->rate, .loops_left = MAX(settings->loops, 1) };
	*source = (struct source){ .ops = &ops, .state = replay, .poll_count = 1 };
	status = settings->input
			 ? perf_input_adopt(&replay->input, settings->input, setup->piece_bytes,
					    setup->description, setup->identity)
			 : perf_input_open(&replay->input, settings->path, setup->piece_bytes,
					   setup->description, setup->identity);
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
