// SPDX-License-Identifier: MIT
#include "proto/exchange/wire.h"

#include <errno.h>

#define REFUSAL_RETRY 1
#define HELLO_STANDBY 1

void wire_post(struct wire_outbox *outbox, const struct wire_message *message)
{
	uint8_t meta[FRAME_MAX_META_BYTES];
	struct packer packer = packer_over(meta, sizeof(meta));
	struct frame frame = {
		.header = { .type = message->type, .run = message->run, .seq = message->seq },
	};

	if (message->type == WIRE_HELLO || message->type == WIRE_WELCOME)
		put_u32(&packer, message->version);
	if (message->type == WIRE_HELLO) {
		put_bytes(&packer, message->id.bytes, CAPTURE_ID_BYTES);
		put_u64(&packer, message->wall_ns);
		put_u32(&packer, message->standby ? HELLO_STANDBY : 0);
	}
	if (message->type == WIRE_REFUSE) {
		put_u16(&packer, message->refusal.code);
		put_u16(&packer, message->refusal.retry ? REFUSAL_RETRY : 0);
		put_text(&packer, message->refusal.text);
	}
	frame.meta = packer_span(&packer);
	outbox->sent = 0;
	outbox->bytes = frame_encode(&frame, CODEC_HINT_BYTES, NULL, outbox->encoded);
}

struct span wire_unsent(const struct wire_outbox *outbox)
{
	return (struct span){ outbox->encoded + outbox->sent, outbox->bytes - outbox->sent };
}

int wire_decode(struct wire_message *message, const struct frame_header *header,
		const uint8_t *meta)
{
	struct cursor cursor = cursor_over((struct span){ meta, header->meta_bytes });

	*message = (struct wire_message){ .type = header->type,
					  .run = header->run,
					  .seq = header->seq };
	if (message->type == WIRE_HELLO || message->type == WIRE_WELCOME)
		message->version = take_u32(&cursor);
	if (message->type == WIRE_HELLO && message->version == WIRE_VERSION) {
		for (size_t i = 0; i < CAPTURE_ID_BYTES; i++)
			message->id.bytes[i] = take_u8(&cursor);
		message->wall_ns = take_u64(&cursor);
		message->standby = cursor.left && take_u32(&cursor) & HELLO_STANDBY;
	}
	if (message->type == WIRE_REFUSE) {
		message->refusal.code = take_u16(&cursor);
		message->refusal.retry = take_u16(&cursor) & REFUSAL_RETRY;
		take_text(&cursor, message->refusal.text, sizeof(message->refusal.text));
	}
	return cursor.overrun ? -EBADMSG : 0;
}
