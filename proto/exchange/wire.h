/* SPDX-License-Identifier: MIT */
/* The messages between an agent and a collector. docs/internals/protocol.md has the exchange. */
#ifndef AUXTAP_PROTO_EXCHANGE_WIRE_H
#define AUXTAP_PROTO_EXCHANGE_WIRE_H

#include "proto/base/text.h"
#include "proto/exchange/control.h"
#include "proto/format/frame.h"
#include "proto/format/section.h"

#define WIRE_VERSION	  1
#define WIRE_TEXT_SIZE	  200
#define WIRE_HEARTBEAT_NS (5 * NS_PER_S)  /* The longest that a side stays silent. */
#define WIRE_SILENCE_NS	  (15 * NS_PER_S) /* After this, a silent peer counts as gone. */

enum wire_type {
	WIRE_HELLO = FRAME_FIRST_MESSAGE,
	WIRE_WELCOME,
	WIRE_ACK,
	WIRE_HEARTBEAT,
	WIRE_REFUSE,
	WIRE_DISARMED, /* A flight recorder ends by intent. */
	WIRE_CLOCK,    /* The agent's time, in answer to a WELCOME that asks for it. */
	WIRE_FIRE,
	WIRE_ANSWER, /* To a FIRE. */
};

enum fire_answer {
	ANSWER_FIRED,
	ANSWER_BUSY,
	ANSWER_TOO_OFTEN,
};

enum refusal_code {
	REFUSE_NONE,
	REFUSE_VERSION,
	REFUSE_PROTOCOL,
	REFUSE_NAME,
	REFUSE_STORE,
	REFUSE_REPLACED,
	REFUSE_STOPPING,
	REFUSE_HOLE_FILLED,
	REFUSE_SILENCE,
	REFUSE_TOO_MANY,
	REFUSE_QUOTA,
	REFUSAL_CODES,
};

struct refusal {
	uint16_t code; /* enum refusal_code, or a newer one. */
	bool retry;
	char text[WIRE_TEXT_SIZE];
};

/* Where an agent records. A field is empty if it is not known, and all are from `send`. */
struct wire_machine {
	uint64_t id; /* A digest of the machine id, which must not leave the machine itself. */
	char boot[40], host[72];
};

struct wire_message {
	uint8_t type; /* enum wire_type */
	uint32_t run;
	/* HELLO: the oldest frame held. WELCOME and ACK: the first that the store lacks. */
	uint64_t seq;
	uint32_t version;     /* HELLO, WELCOME */
	struct capture_id id; /* HELLO, ANSWER */
	uint64_t wall_ns;     /* HELLO, CLOCK */
	bool standby;	      /* HELLO: an armed flight recorder, with no capture to send. */
	/* HELLO: the same on every connection of one flight recorder. 0 from any other agent. */
	uint32_t recorder;
	uint64_t uptime_ns;	     /* HELLO: 0 unless this very process recorded the capture. */
	struct wire_machine machine; /* HELLO */
	bool takes_fire;	     /* HELLO: it has --trigger remote. */
	bool asks_clock;	     /* WELCOME */
	struct span reason; /* FIRE. It is the frame's data, which wire_decode() does not see. */
	uint32_t answer;    /* ANSWER: enum fire_answer, or a newer one. */
	struct refusal refusal; /* REFUSE */
};

/* One encoded message on its way out. Start from all zeros. */
struct wire_outbox {
	size_t sent, bytes;
	uint8_t encoded[FRAME_BOUND(CONTROL_TEXT_SIZE)];
};

void wire_post(struct wire_outbox *outbox, const struct wire_message *message);
struct span wire_unsent(const struct wire_outbox *outbox);

/*
 * Returns 0 or -EBADMSG. Only the common fields are read from an unknown type, and only the version
 * besides from a HELLO of another version.
 */
int wire_decode(struct wire_message *message, const struct frame_header *header,
		const uint8_t *meta);

#endif
