/* SPDX-License-Identifier: MIT */
/*
 * Threads that compress pieces for the capture thread. That thread gives them pieces, takes the
 * frames back in the same order, and commits them, so the workers never touch the recorder or the
 * ring. A source takes back all that it has given before its drain returns.
 *
 * All these functions are the capture thread's.
 */
#ifndef AUXTAP_AGENT_NODE_RECORDER_WORKERS_H
#define AUXTAP_AGENT_NODE_RECORDER_WORKERS_H

#include "agent/base/confine.h"
#include "agent/node/recorder/recorder.h"
#include "board.h"
#include "proto/base/cpu_set.h"

struct worker_settings {
	size_t count;
	size_t piece_bytes;
	bool holds_data;     /* There is room for workers_give_copy() and workers_give_unread(). */
	struct cpu_set cpus; /* Where they run, and so where their memory lies. */
};

struct finished_piece {
	struct piece piece;
	struct compressed_piece frame;
	int error; /* Of reading the data, in which case there is no frame. */
};

/*
 * NULL if there are none. On a board without workers that is a constant, so none of this is linked.
 */
static inline struct workers *workers_of(const struct recorder *recorder)
{
	return BOARD_MAX_WORKERS ? recorder->workers : NULL;
}

/* All that workers_start() maps. */
size_t workers_memory_bytes(const struct worker_settings *settings);
/* When this returns, each worker is on its CPUs, has its memory, and is confined. */
enum status workers_start(struct workers **started, const struct worker_settings *settings,
			  const struct user *user);
void workers_stop(struct workers *workers);

size_t workers_count(const struct workers *workers);
/* The pieces that have been given and not yet taken. */
size_t workers_held(const struct workers *workers);
/* Nothing may be given while they are full. */
bool workers_are_full(const struct workers *workers);

/* The data is compressed where it lies, and must stay there until the piece is taken. */
void workers_give(struct workers *workers, const struct piece *piece);
void workers_give_copy(struct workers *workers, const struct piece *piece);
/* The worker first reads the piece's data from that place in a file. */
void workers_give_unread(struct workers *workers, const struct piece *piece, int fd,
			 uint64_t position);
/* Waits for the oldest piece that is held. The result is valid until another is given. */
const struct finished_piece *workers_take(struct workers *workers);

#endif
