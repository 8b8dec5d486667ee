// SPDX-License-Identifier: MIT
#include "proto/exchange/sender.h"

#include <errno.h>

void sender_init(struct sender *sender, const struct delivery *delivery)
{
	*sender = (struct sender){
		.delivery = *delivery,
		.oldest_seq = delivery->first_seq,
		.acked_seq = delivery->first_seq,
		.backoff_ns = SENDER_FIRST_BACKOFF_NS,
	};
}

int delivery_header(const struct delivery *delivery, uint64_t position, struct frame_header *header)
{
	struct span encoded;

	if (!delivery->fetch)
		return frame_ring_header(delivery->ring, position, header);
	encoded = delivery->fetch(delivery->file, position, position + FRAME_HEADER_BYTES);
	return encoded.bytes ? frame_header_decode(header, encoded.data) : -EIO;
}

static bool holds_frame(const struct sender *sender, uint64_t position, struct frame_header *header)
{
	return position < frame_ring_head(sender->delivery.ring) &&
	       !delivery_header(&sender->delivery, position, header);
}

/* A batch that is partly sent must be finished, acknowledged or not, to keep frames whole. */
static void release_acknowledged(struct sender *sender)
{
	struct frame_ring *ring = sender->delivery.ring;
	uint64_t tail = frame_ring_tail(ring);
	bool within_batch = sender->send_at < sender->batch_end;
	struct frame_header header;

	while (holds_frame(sender, tail, &header) && header.seq < sender->acked_seq) {
		if (within_batch && tail + frame_bytes(&header) > sender->send_at)
			break;
		tail += frame_bytes(&header);
		sender->oldest_seq = header.seq + 1;
	}
	frame_ring_release(ring, tail);
	if (sender->send_at < tail)
		sender->send_at = sender->batch_end = tail;
}

void sender_connected(struct sender *sender, uint64_t now_ns, uint64_t wall_ns)
{
	struct wire_message hello = {
		.type = WIRE_HELLO,
		.run = sender->delivery.run,
		.seq = sender->oldest_seq,
		.version = WIRE_VERSION,
		.id = sender->delivery.id,
		.wall_ns = wall_ns,
		.standby = sender->standby,
		.recorder = sender->recorder,
		.uptime_ns = sender->is_own_capture ? now_ns : 0,
		.machine = sender->machine,
		.takes_fire = sender->takes_fire,
	};

	sender->state = SENDER_GREETING;
	/* This may be another collector, which lacks what the last one acknowledged ahead. */
	sender->acked_seq = sender->oldest_seq;
	sender->jumped = sender->heartbeat_due = sender->clock_due = false;
	sender->fire.state = FIRE_NONE;
	sender->described_bytes = 0;
	sender->heard_ns = sender->spoke_ns = now_ns;
	sender->splitter = (struct frame_splitter){ 0 };
	wire_post(&sender->outbox, &hello);
}

void sender_disconnected(struct sender *sender)
{
	sender->state = SENDER_OFFLINE;
	sender->send_at = sender->batch_end = frame_ring_tail(sender->delivery.ring);
	release_acknowledged(sender);
}

void sender_disarm(struct sender *sender)
{
	wire_post(&sender->outbox, &(struct wire_message){ .type = WIRE_DISARMED });
	sender->disarmed = true;
}

/* If a message is still on its way out, the collector has to make do with the HELLO's time. */
void sender_tell_time(struct sender *sender, uint64_t wall_ns)
{
	struct wire_message clock = { .type = WIRE_CLOCK,
				      .run = sender->delivery.run,
				      .wall_ns = wall_ns };

	if (!wire_unsent(&sender->outbox).bytes)
		wire_post(&sender->outbox, &clock);
	sender->clock_due = false;
}

void sender_answer(struct sender *sender, enum fire_answer answer, const struct capture_id *id)
{
	sender->fire.state = FIRE_ANSWERED;
	sender->fire.answer = answer;
	sender->fire.id = id ? *id : (struct capture_id){ 0 };
}

uint64_t sender_back_off(struct sender *sender, uint32_t random)
{
	uint64_t half_ns = sender->backoff_ns / 2;

	sender->backoff_ns = MIN(2 * sender->backoff_ns, SENDER_MAX_BACKOFF_NS);
	return half_ns + half_ns * random / UINT32_MAX;
}

/*
 * A connection carries frames with none left out, so a frame that follows a jump in the numbers
 * needs a new connection.
 */
static void notice_jump(struct sender *sender)
{
	struct frame_header header;

	if (sender->send_at == sender->batch_end ||
	    sender->send_at != frame_ring_tail(sender->delivery.ring) ||
	    !holds_frame(sender, sender->send_at, &header) || header.seq <= sender->acked_seq)
		return;
	sender->jumped = true;
	sender->oldest_seq = header.seq;
	sender->batch_end = sender->send_at;
}

/* The bytes of the description, then those of the ring. */
static struct span next_frames(struct sender *sender)
{
	const struct delivery *delivery = &sender->delivery;
	size_t described = sender->described_bytes;

	if (described < delivery->description.bytes && delivery->fetch)
		return delivery->fetch(delivery->file, described, delivery->description.bytes);
	if (described < delivery->description.bytes)
		return (struct span){ delivery->description.data + described,
				      delivery->description.bytes - described };
	if (sender->send_at == sender->batch_end) {
		/*
		 * The head is read before the release. A frame that came after it could be one that
		 * the collector already has.
		 */
		uint64_t head = frame_ring_head(delivery->ring);

		release_acknowledged(sender);
		sender->batch_end = MAX(head, sender->send_at);
		notice_jump(sender);
	}
	if (delivery->fetch)
		return delivery->fetch(delivery->file, sender->send_at, sender->batch_end);
	return frame_ring_peek(delivery->ring, sender->send_at, sender->batch_end);
}

struct span sender_output(struct sender *sender, uint64_t now_ns)
{
	struct wire_message message = { .type = WIRE_HEARTBEAT, .run = sender->delivery.run };
	struct span span = wire_unsent(&sender->outbox);

	if (!span.bytes && sender->state == SENDER_STREAMING)
		span = next_frames(sender);
	if (span.bytes)
		return span;
	if (sender->fire.state == FIRE_ANSWERED) {
		sender->fire.state = FIRE_NONE;
		message.type = WIRE_ANSWER;
		message.answer = sender->fire.answer;
		message.id = sender->fire.id;
	} else if (!sender->heartbeat_due && now_ns < sender_heartbeat_deadline(sender)) {
		return span;
	}
	sender->heartbeat_due = false;
	wire_post(&sender->outbox, &message);
	return wire_unsent(&sender->outbox);
}

void sender_sent(struct sender *sender, size_t bytes, uint64_t now_ns)
{
	if (wire_unsent(&sender->outbox).bytes)
		sender->outbox.sent += bytes;
	else if (sender->described_bytes < sender->delivery.description.bytes)
		sender->described_bytes += bytes;
	else
		sender->send_at += bytes;
	sender->spoke_ns = now_ns;
}

static int acknowledge(struct sender *sender, uint64_t seq)
{
	if (seq < sender->acked_seq)
		return -EPROTO;
	if (seq > sender->acked_seq)
		sender->backoff_ns = SENDER_FIRST_BACKOFF_NS;
	sender->acked_seq = seq;
	release_acknowledged(sender);
	return 0;
}

static int take_message(struct sender *sender)
{
	struct wire_message message;

	if (wire_decode(&message, &sender->splitter.header, sender->splitter.meta))
		return -EPROTO;
	switch (message.type) {
	case WIRE_WELCOME:
		if (sender->state != SENDER_GREETING || message.version != WIRE_VERSION)
			return -EPROTO;
		sender->state = SENDER_STREAMING;
		sender->clock_due = message.asks_clock;
		return acknowledge(sender, message.seq);
	case WIRE_ACK:
		return sender->state == SENDER_STREAMING ? acknowledge(sender, message.seq)
							 : -EPROTO;
	case WIRE_HEARTBEAT:
		/*
		 * Nothing is acknowledged on standby, so only a heartbeat shows that the connection
		 * works.
		 */
		if (sender->standby)
			sender->backoff_ns = SENDER_FIRST_BACKOFF_NS;
		sender->heartbeat_due = sender->takes_fire;
		return 0;
	case WIRE_FIRE:
		if (sender->takes_fire)
			sender->fire.state = FIRE_CAME;
		return 0;
	case WIRE_REFUSE:
		sender->refusal = message.refusal;
		return -ECONNREFUSED;
	default:
		return message.type > WIRE_HELLO ? 0 : -EPROTO;
	}
}

/* A FIRE may come only after the WELCOME, and after the ANSWER to the one before it. */
static int begin_fire(struct sender *sender)
{
	const struct frame_header *header = &sender->splitter.header;

	if (sender->state != SENDER_STREAMING || sender->fire.state != FIRE_NONE ||
	    header->codec != CODEC_NONE ||
	    header->body_bytes - header->meta_bytes >= sizeof(sender->fire.reason))
		return -EPROTO;
	memset(sender->fire.reason, 0, sizeof(sender->fire.reason));
	return 0;
}

/* The reason is what follows the meta in the body. */
static void take_reason(struct sender *sender, struct span piece)
{
	size_t start = FRAME_HEADER_BYTES + (size_t)sender->splitter.header.meta_bytes;
	size_t so_far = MAX(sender->splitter.taken, start) - start,
	       bytes = MIN(piece.bytes, so_far);

	memcpy(sender->fire.reason + so_far - bytes, piece.data + piece.bytes - bytes, bytes);
}

int sender_input(struct sender *sender, struct span bytes, uint64_t now_ns)
{
	struct cursor input = cursor_over(bytes);
	struct span piece;
	int split, error = 0;

	sender->heard_ns = now_ns;
	while (!error && (split = frame_splitter_next(&sender->splitter, &input, &piece))) {
		if (split < 0)
			error = -EPROTO;
		else if (split == SPLIT_END)
			error = take_message(sender);
		else if (!sender->takes_fire || sender->splitter.header.type != WIRE_FIRE)
			continue;
		else if (split == SPLIT_HEADER)
			error = begin_fire(sender);
		else
			take_reason(sender, piece);
	}
	return error;
}

bool sender_was_refused(const struct sender *sender, int error)
{
	return error == -ECONNREFUSED && sender->state != SENDER_OFFLINE;
}

uint64_t sender_silence_deadline(const struct sender *sender)
{
	return sender->heard_ns + WIRE_SILENCE_NS;
}

uint64_t sender_heartbeat_deadline(const struct sender *sender)
{
	/*
	 * One that takes FIRE wakes for each heartbeat of the collector, and sends its own then.
	 * Its timer is later than the collector's, so that it does not wake a second time.
	 */
	return sender->spoke_ns + WIRE_HEARTBEAT_NS + (sender->takes_fire ? 2 * NS_PER_S : 0);
}
