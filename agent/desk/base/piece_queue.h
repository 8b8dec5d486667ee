/* SPDX-License-Identifier: MIT */
/* Hands copies of pieces from one thread to one other, in order. Each side waits when it must. */
#ifndef AUXTAP_AGENT_DESK_BASE_PIECE_QUEUE_H
#define AUXTAP_AGENT_DESK_BASE_PIECE_QUEUE_H

#include "agent/base/message.h"
#include "agent/store/piece.h"

struct piece_queue;

/* Starts run(queue, argument) on a new thread, which is one of the two sides. */
enum status piece_queue_open(struct piece_queue **opened,
			     void (*run)(struct piece_queue *queue, void *argument),
			     void *argument);
/* Ends the queue, waits for its thread, and frees it. It takes NULL too. */
void piece_queue_close(struct piece_queue *queue);

/* Returns false if the queue has ended. */
bool piece_queue_put(struct piece_queue *queue, const struct piece *piece);
/* The piece is valid until the next call. Returns false once the queue has ended and is empty. */
bool piece_queue_take(struct piece_queue *queue, struct piece *piece);

#endif
