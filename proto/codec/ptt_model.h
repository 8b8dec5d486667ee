/* SPDX-License-Identifier: MIT */
/*
 * Predicts TLP headers. The encoder and the decoder must predict alike, so any change here changes
 * the stored format.
 */
#ifndef AUXTAP_PROTO_CODEC_PTT_MODEL_H
#define AUXTAP_PROTO_CODEC_PTT_MODEL_H

#include <limits.h>

#include "proto/codec/ptt_lanes.h"

#define PTT_SLOTS     256
#define PTT_FLOW_BITS 10

/* A context predicts one series of similar TLPs. */
struct ptt_context {
	struct ptt_lanes next; /* The prediction, with a tag of zero. */
	uint64_t stride;       /* From a request's address to the next one's. */
	uint64_t skip;	       /* The part of the stride that is not the request's own length. */
	uint64_t last_skip;    /* This is the skip that was observed at the last miss. */
	uint16_t full_count;   /* Byte count of the completion that began the last answer. */
	uint16_t flow;	       /* Index into next_tags. */
	uint8_t tag_step;      /* 0 or 1. */
	bool answering;	       /* More completions are due for the same request. */
};

struct ptt_model {
	struct ptt_context contexts[PTT_SLOTS];
	/* The contexts of one requester and kind of TLP share one sequence of tags. */
	uint8_t next_tags[1 << PTT_FLOW_BITS];
};

/* A new context starts from the previous one's prediction, which is a better guess than zeros. */
static inline void open_context(struct ptt_context *context, const struct ptt_context *previous)
{
	*context = (struct ptt_context){ .next = previous->next, .flow = previous->flow };
}

PER_ENTRY uint64_t predict_head(const struct ptt_model *model, const struct ptt_context *context)
{
	return context->next.head | (uint64_t)model->next_tags[context->flow] << HEAD_TAG;
}

/* Call this after a miss in the fields that seldom change, and before learn_miss(). */
static inline void learn_identity(struct ptt_context *context, enum ptt_width width,
				  const struct ptt_lanes *actual)
{
	enum {
		KIND_AT = 16
	};
	uint32_t kind = head_kind(actual->head, width) & ~KIND_LONG_HEADER;
	uint32_t requester = (uint32_t)(actual->head >> HEAD_REQUESTER);

	context->flow = (uint16_t)hash_to_bits(kind << KIND_AT | requester, PTT_FLOW_BITS);
	context->next.prefix = actual->prefix;
	context->next.reserved = actual->reserved;
}

/* Call this after any miss, and before advance(). */
PER_ENTRY void learn_miss(const struct ptt_model *model, struct ptt_context *context,
			  enum ptt_width width, uint64_t head, uint64_t place)
{
	uint8_t last_tag = (uint8_t)(model->next_tags[context->flow] - context->tag_step);
	uint64_t skip = place - context->next.place + context->skip;

	/*
	 * A skip is adopted only if it is zero or comes twice in a row. A single jump usually means
	 * that the device has moved to a new buffer.
	 */
	if (!skip || skip == context->last_skip)
		context->skip = skip;
	context->last_skip = skip;
	context->stride = head_dwords(head, width) * sizeof(uint32_t) + context->skip;
	context->tag_step = (uint8_t)(head >> HEAD_TAG) != last_tag;
	context->next.head = head & ~HEAD_TAG_MASK;
}

/*
 * Predicts the next completion. Its byte count falls until the request is fully answered, and then
 * the next answer is expected to be of the same size.
 */
PER_ENTRY void advance_completion(struct ptt_context *context, enum ptt_width width, uint64_t head,
				  uint64_t place)
{
	uint32_t bytes = head_dwords(head, width) * (uint32_t)sizeof(uint32_t);
	uint32_t count = place & BYTE_COUNT_MASK;
	uint64_t lower = (head + ((uint64_t)bytes << HEAD_ID)) & HEAD_LOWER_ADDRESS;

	if (!context->answering)
		context->full_count = (uint16_t)count;
	/* A count of 0 stands for 4096, and so does a length of 0. */
	context->answering = ((count - 1) & BYTE_COUNT_MASK) > ((bytes - 1) & BYTE_COUNT_MASK);
	count = context->answering ? (count - bytes) & BYTE_COUNT_MASK : context->full_count;
	context->next.head = (head & ~(HEAD_TAG_MASK | HEAD_LOWER_ADDRESS)) | lower;
	context->next.place = (place & ~(uint64_t)BYTE_COUNT_MASK) | count;
}

/* Call this after every entry, to predict the context's next one. */
PER_ENTRY void advance(struct ptt_model *model, struct ptt_context *context, enum ptt_width width,
		       uint64_t head, uint64_t place)
{
	uint8_t tag_step = context->tag_step;

	if (is_completion(head, width)) {
		advance_completion(context, width, head, place);
		tag_step = !context->answering;
	} else {
		context->next.place = place + context->stride;
	}
	model->next_tags[context->flow] = (uint8_t)((head >> HEAD_TAG) + tag_step);
}

#endif
