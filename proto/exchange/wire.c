// SPDX-License-Identifier: MIT
#include "proto/exchange/wire.h"

#include <errno.h>

#define REFUSAL_RETRY	   1
#define HELLO_STANDBY	   1
#define HELLO_TAKES_FIRE   2
#define WELCOME_ASKS_CLOCK 1

void wire_post(struct wire_outbox *outbox, const struct wire_message *message)
{
	uint8_t meta[FRAME_MAX_META_BYTES];
	struct packer packer = packer_over(meta, sizeof(meta));
	struct frame frame = {
		.header = { .type = message->type, .run = message->run, .seq = message->seq },
		.data = message->reason,
	};

	if (message->type == WIRE_HELLO || message->type == WIRE_WELCOME)
		put_u32(&packer, message->version);
	if (message->type == WIRE_WELCOME)
		put_u32(&packer, message->asks_clock ? WELCOME_ASKS_CLOCK : 0);
	if (message->type == WIRE_HELLO) {
		put_bytes(&packer, message->id.bytes, CAPTURE_ID_BYTES);
		put_u64(&packer, message->wall_ns);
		put_u32(&packer, (message->standby ? HELLO_STANDBY : 0u) |
					 (message->takes_fire ? HELLO_TAKES_FIRE : 0u));
		put_u32(&packer, message->recorder);
		put_u64(&packer, message->uptime_ns);
		put_u64(&packer, message->machine.id);
		put_text(&packer, message->machine.boot);
		put_text(&packer, message->machine.host);
	}
	if (message->type == WIRE_CLOCK)
		put_u64(&packer, message->wall_ns);
	if (message->type == WIRE_ANSWER) {
		put_u32(&packer, message->answer);
		put_bytes(&packer, message->id.bytes, CAPTURE_ID_BYTES);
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

/* For a field that earlier versions do not send. */
static uint32_t take_optional_u32(struct cursor *cursor)
{
	return cursor->left >= sizeof(uint32_t) ? take_u32(cursor) : 0;
}

static void take_hello(struct cursor *cursor, struct wire_message *hello)
{
	uint32_t flags;

	capture_id_take(cursor, &hello->id);
	hello->wall_ns = take_u64(cursor);
	flags = take_optional_u32(cursor);
	hello->standby = flags & HELLO_STANDBY;
	hello->takes_fire = flags & HELLO_TAKES_FIRE;
	hello->recorder = take_optional_u32(cursor);
	hello->uptime_ns = cursor->left >= sizeof(uint64_t) ? take_u64(cursor) : 0;
	if (!cursor->left)
		return;
	hello->machine.id = take_u64(cursor);
	take_text(cursor, hello->machine.boot, sizeof(hello->machine.boot));
	take_text(cursor, hello->machine.host, sizeof(hello->machine.host));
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
	if (message->type == WIRE_HELLO && message->version == WIRE_VERSION)
		take_hello(&cursor, message);
	if (message->type == WIRE_WELCOME)
		message->asks_clock = take_optional_u32(&cursor) & WELCOME_ASKS_CLOCK;
	if (message->type == WIRE_CLOCK)
		message->wall_ns = take_u64(&cursor);
	if (message->type == WIRE_ANSWER) {
		message->answer = take_u32(&cursor);
		capture_id_take(&cursor, &message->id);
	}
	if (message->type == WIRE_REFUSE) {
		message->refusal.code = take_u16(&cursor);
		message->refusal.retry = take_u16(&cursor) & REFUSAL_RETRY;
		take_text(&cursor, message->refusal.text, sizeof(message->refusal.text));
	}
	return cursor.overrun ? -EBADMSG : 0;
}
