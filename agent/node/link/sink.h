/* SPDX-License-Identifier: MIT */
/* A kind of destination. A new one is a file with its sink_ops, and a row in link.c. */
#ifndef AUXTAP_AGENT_NODE_LINK_SINK_H
#define AUXTAP_AGENT_NODE_LINK_SINK_H

#include "agent/node/link/feed.h"

struct sink {
	const char *name; /* For messages. */
	bool uses_stdout;
	uint64_t one_shot_bytes; /* See link_one_shot_bytes(). Set by start. */
	bool windows;		 /* It is delivered to once for each window. Set before open. */
	bool rehearsal;		 /* See struct link_settings. Set before open. */
	struct confinement confinement; /* What the link thread needs. Set by open. */
	void *state;			/* sink_ops.state_bytes of zeroed, resident memory. */
};

struct sink_ops {
	const char *prefix; /* Of the destinations that it takes. */
	bool is_whole_name; /* Nothing may follow the prefix. */
	bool is_console;    /* It takes struct console_settings. */
	bool takes_several; /* Captures, one after another. */
	bool is_collector;  /* It takes --server-name, --bandwidth and --spool. */
	size_t state_bytes;
	/* What it reserves besides its state. May be NULL. */
	size_t (*extra_bytes)(const struct link_settings *settings);
	/* Checks the settings and takes all that it will need, but leaves no trace outside. */
	enum status (*open)(struct sink *sink, const struct link_settings *settings);
	/* The last step that may allocate. */
	enum status (*start)(struct sink *sink, const struct delivery *delivery);
	/* The link thread, once it is confined, and before anything is recorded. May be NULL. */
	enum status (*settle)(struct sink *sink);
	/* The link thread: returns once the feed is exhausted or abandoned, or on a failure. */
	enum status (*deliver)(struct sink *sink, struct feed *feed);
	/* Between two windows: returns once the feed is busy, closing or abandoned. May be NULL. */
	void (*stand_by)(struct sink *sink, struct feed *feed);
	/* Follows every open, also a failed one. */
	void (*close)(struct sink *sink);
};

extern const struct sink_ops console_sink, file_sink, serial_sink, tls_sink;

#endif
