/* SPDX-License-Identifier: MIT */
/*
 * A sink is a kind of destination. Each is one file with a row, and a board's BOARD_SINKS lists the
 * rows that it carries.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_SINK_H
#define AUXTAP_AGENT_NODE_LINK_SINK_H

#include "agent/node/link/sink_io.h"

struct sink {
	/* The link sets these before open. */
	const char *name; /* For messages. It is the destination, unless open changes it. */
	bool windows;	  /* deliver is called once for each window of a flight recorder. */
	bool dry_run;	  /* See struct link_settings. */
	void *state;	  /* The row's state_bytes, which are resident and start as zeros. */

	/* The row sets these, in open or in start. */
	bool uses_stdout;
	uint64_t one_shot_bytes;	/* See link_one_shot_bytes(). */
	struct confinement confinement; /* What the link thread needs. */
};

/* The groups of options that only some sinks take. */
enum sink_options {
	SINK_TAKES_PRINTING = 1 << 0,  /* --budget, --pace, --parity and --resend */
	SINK_TAKES_KEEP_SIZE = 1 << 1, /* --keep-size */
	SINK_TAKES_NETWORK = 1 << 2,   /* --spool, --bandwidth, --server-name, remote triggers */
};

/* Of the functions, only deliver is required. */
struct sink_row {
	/* Its destinations: this word, or any that starts so. The longest prefix wins. */
	const char *word, *prefix;
	const char *usage;    /* For messages. */
	unsigned int options; /* enum sink_options. The link refuses the others. */
	bool takes_several;   /* One destination takes one capture after another. */
	bool is_one_shot;     /* See link_is_one_shot(). */
	bool prints_text;     /* What it writes is lines of text. */
	size_t state_bytes;

	/* What it reserves besides its state. */
	size_t (*extra_bytes)(const struct link_settings *settings);
	/* Checks the settings and takes all that it will need, but leaves no trace outside. */
	enum status (*open)(struct sink *sink, const struct link_settings *settings);
	/* The last step that may allocate. */
	enum status (*start)(struct sink *sink, const struct delivery *delivery);
	/* On the link thread, once that is confined, and before anything is recorded. */
	enum status (*prepare)(struct sink *sink);
	/* On the link thread. Returns once io is drained or says to stop, or on a failure. */
	enum status (*deliver)(struct sink *sink, struct sink_io *io);
	/* On the link thread, between two windows. Returns once the handover has another task. */
	void (*stand_by)(struct sink *sink, struct sink_io *io);
	/* Follows every open, also a failed one. */
	void (*close)(struct sink *sink);
};

#endif
