// SPDX-License-Identifier: MIT
#include "agent/desk/base/piece_queue.h"

#include <stdlib.h>

#include "platform/base/lock.h"
#include "platform/process/thread.h"

#define SLOTS 3

struct slot {
	struct piece piece;
	uint8_t data[FRAME_MAX_RAW_BYTES];
};

/* The slots from freed up to put are the taker's. The queue cannot be full and empty at once, so at
 * most one side waits. */
struct piece_queue {
	struct lock lock;
	uint64_t put, taken, freed;
	bool ended;

	struct thread thread;
	void (*run)(struct piece_queue *queue, void *argument);
	void *argument;
	struct slot slots[SLOTS];
};

static void end(struct piece_queue *queue)
{
	lock_take(&queue->lock);
	queue->ended = true;
	lock_wake_one(&queue->lock);
	lock_give(&queue->lock);
}

static void run_then_end(void *opaque)
{
	struct piece_queue *queue = opaque;

	queue->run(queue, queue->argument);
	end(queue);
}

enum status piece_queue_open(struct piece_queue **opened,
			     void (*run)(struct piece_queue *queue, void *argument), void *argument)
{
	struct piece_queue *queue = *opened = calloc(1, sizeof(*queue));
	int error;

	if (!queue)
		return fail("out of memory");
	queue->lock = (struct lock)LOCK_INITIALIZER;
	queue->run = run;
	queue->argument = argument;
	error = thread_start(&queue->thread, run_then_end, queue);
	return error ? fail("cannot start a thread: %s", error_text(error)) : STATUS_OK;
}

void piece_queue_close(struct piece_queue *queue)
{
	if (!queue)
		return;
	end(queue);
	thread_join(&queue->thread);
	free(queue);
}

bool piece_queue_put(struct piece_queue *queue, const struct piece *piece)
{
	struct slot *slot = &queue->slots[queue->put % SLOTS];
	bool ended;

	lock_take(&queue->lock);
	while (queue->put - queue->freed == SLOTS && !queue->ended)
		lock_wait(&queue->lock);
	ended = queue->ended;
	lock_give(&queue->lock);
	if (ended)
		return false;
	slot->piece = *piece;
	if (piece->data.bytes)
		slot->piece.data.data = memcpy(slot->data, piece->data.data, piece->data.bytes);
	lock_take(&queue->lock);
	queue->put++;
	lock_wake_one(&queue->lock);
	lock_give(&queue->lock);
	return true;
}

bool piece_queue_take(struct piece_queue *queue, struct piece *piece)
{
	bool has_piece;

	lock_take(&queue->lock);
	queue->freed = queue->taken;
	lock_wake_one(&queue->lock);
	while (queue->taken == queue->put && !queue->ended)
		lock_wait(&queue->lock);
	has_piece = queue->taken != queue->put;
	if (has_piece)
		*piece = queue->slots[queue->taken++ % SLOTS].piece;
	lock_give(&queue->lock);
	return has_piece;
}
