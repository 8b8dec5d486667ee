/* SPDX-License-Identifier: MIT */
/*
 * The link thread: takes whole frames from the ring to a sink. The calls here are the capture
 * thread's side of it. None of them allocates after link_start(), and only link_finish() waits.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_LINK_H
#define AUXTAP_AGENT_NODE_LINK_LINK_H

#include "agent/base/confine.h"
#include "agent/base/credentials.h"
#include "agent/node/recorder/loss_advice.h"
#include "proto/exchange/sender.h"

#define LINK_DEFAULT_DESTINATION "auxtap.axt"

struct parity_setting {
	bool given;
	unsigned int rows; /* Of a whole block. */
};

/* A field that is zero has its default. */
struct console_settings {
	uint64_t budget_ns, pace;
	struct parity_setting parity;
	bool resend;
};

struct link_settings {
	const char *destination; /* NULL for the default file. */
	struct credential_paths credentials;
	uint64_t linger_ns;	 /* 0 for the default. */
	const char *server_name; /* NULL for the destination's host. */
	uint64_t bandwidth;	 /* 0 for no limit. */
	const char *spool;
	uint64_t spool_bytes; /* 0 for the default. */
	bool stored;	      /* The frames exist already, so --linger counts from the start. */
	struct console_settings console;
	bool windows;	     /* Of a flight recorder, through link_offer(). */
	bool takes_fire;     /* It has --trigger remote. */
	uint64_t keep_bytes; /* Of windows in files. 0 for no limit. */
	struct user user;
	bool force;
	/*
	 * For --dry-run: link_open() and link_start() make all their checks, but deliver nothing,
	 * connect to nothing and leave nothing behind.
	 */
	bool dry_run;
};

struct link;

const char *link_destination(const struct link_settings *settings);

/* What a link with these settings reserves, once it has started. */
size_t link_memory_bytes(const struct link_settings *settings);

/* Whether the destination takes one capture after another, each over a link of its own. */
bool link_takes_several(const struct link_settings *settings);

/* Checks the settings and takes what the sink needs, but leaves no trace if closed unstarted. */
enum status link_open(struct link **link, const struct link_settings *settings);
/* Whether the sink writes to stdout, which a traced command must then not use. */
bool link_uses_stdout(const struct link *link);
/* Whether it writes text there, which the status line would break into. */
bool link_prints_on_stdout(const struct link *link);
/* NULL for none. It is the caller's to use until link_start(). */
struct spool_folder *link_spool(const struct link *link);
/* The destination, for messages. */
const char *link_name(const struct link *link);

/*
 * The thread is confined when this returns. The link borrows what delivery points to until it is
 * closed.
 */
enum status link_start(struct link *link, const struct delivery *delivery);
/* Whether the sink takes no frame before the capture ends or link_want_room() is called. */
bool link_is_one_shot(const struct link *link);
/* For such a link, once it has started: the most bytes of frames that it has time for. */
uint64_t link_one_shot_bytes(const struct link *link);
/* enum need: what the capture thread must keep, to close a link that has started. */
unsigned int link_needs_to_close(const struct link *link);

/*
 * Flight mode: hands over one whole capture, in a ring that gains no more frames. The link is busy,
 * and borrows what the delivery points to, until that is delivered or spooled. It then wakes the
 * capture thread through link_wakeup().
 */
void link_offer(struct link *link, const struct delivery *delivery);
bool link_is_busy(const struct link *link);
/* Waits as link_finish() does, but for that one capture. Returns whether the link is free. */
bool link_await(struct link *link, int signals_fd);
/* Before link_finish(): the recorder ends by intent, which a collector is told. */
void link_disarm(struct link *link);
/*
 * The reason for which the collector asks to fire, or NULL. link_wakeup() announces it. It is lent
 * until the answer, which is the window's id, or NULL for busy.
 */
const char *link_fire_reason(const struct link *link);
void link_answer_fire(struct link *link, const struct capture_id *id);

/* Tells the link that the ring has new frames. */
void link_wake(struct link *link);

/*
 * A wakeup (platform/process/wait.h) for the capture thread. It becomes readable when the link has
 * failed for good, and once after each link_want_room(), when the ring has gained room. Look at the
 * ring again after asking.
 */
int link_wakeup(const struct link *link);
void link_want_room(struct link *link);
/* What holds the link back at this moment, given that the ring is full. */
enum limit link_limit(const struct link *link);
/* Whether the link has given up. It has said why. */
bool link_failed(const struct link *link);

/*
 * No more frames will come. Waits until the ring is delivered, the link gives up or a signal
 * arrives on signals_fd, which may be -1. Anything undelivered is reported and is a failure.
 */
enum status link_finish(struct link *link, int signals_fd);
void link_close(struct link *link);

#endif
