/* SPDX-License-Identifier: MIT */
/*
 * Pairs the entries of probed functions with their returns. Each thread has a stack of open calls
 * for each function. The kernel can miss a return, and longjmp() skips some, so a return is matched
 * by its stack pointer where that is known.
 */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_PROBES_CALL_PAIRING_H
#define AUXTAP_AGENT_DESK_ANALYSES_PROBES_CALL_PAIRING_H

#include "agent/desk/base/keyed_rows.h"
#include "agent/desk/decode/probe_hit.h"

#define MOST_OPEN_CALLS	  ((size_t)1 << 18)
#define MOST_CALL_THREADS ((uint32_t)1 << 20) /* Pairs of a function and a thread. */
#define CALL_TEXT_SIZE	  (MOST_ARGUMENTS * sizeof(struct short_text))

enum call_outcome {
	CALL_RETURNED,
	CALL_OPEN,     /* The capture has no return for it, nor a sign that it is over. */
	CALL_UNPAIRED, /* A loss came between, or its entry or its return was missed. */
};

struct call {
	uint32_t function;				   /* The caller's own number for it. */
	const struct event_type *entry_type, *return_type; /* NULL for what was not seen. */
	enum call_outcome outcome;
	bool selected;
	uint64_t time_ns, duration_ns;
	uint32_t tid;
	char task[TASK_NAME_SIZE];
	struct probe_hit entry;
	bool has_result;
	uint64_t result;
};

/* Start with call_pairing_for(). */
struct call_pairing {
	void (*take)(void *context, const struct call *call);
	void *context;
	struct keyed_rows threads;
	size_t open_count;
	uint64_t losses, lost_until_ns;
	bool overflowed, out_of_memory;
};

/* Each call is handed to take() once, when its outcome is known. */
struct call_pairing call_pairing_for(void (*take)(void *, const struct call *), void *context);
void call_pairing_take_hit(struct call_pairing *pairing, uint32_t function,
			   const struct event_item *item);
void call_pairing_take_loss(struct call_pairing *pairing, const struct event_item *loss);
/* Hands over the calls that are still open. */
void call_pairing_finish(struct call_pairing *pairing);
void call_pairing_free(struct call_pairing *pairing);

/* "3, 0x7ffc1000, 512, 0" */
void call_arguments_text(const struct call *call, char text[CALL_TEXT_SIZE]);
/* It is empty if the value is not known. */
struct short_text call_result_text(const struct call *call);

#endif
