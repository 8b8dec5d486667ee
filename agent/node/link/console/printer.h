/* SPDX-License-Identifier: MIT */
/* Writes a delivery as the lines of proto/serial/armour.h, no faster than a console takes them. */
#ifndef AUXTAP_AGENT_NODE_LINK_CONSOLE_PRINTER_H
#define AUXTAP_AGENT_NODE_LINK_CONSOLE_PRINTER_H

#include "agent/node/link/sink_io.h"
#include "proto/base/text.h"
#include "proto/serial/armour.h"

#define PRINTER_TAG_FORMAT "%06" PRIx32

struct printer {
	/* The caller sets these. */
	int fd;
	bool needs_return;	       /* Nothing further on turns LF into CR LF. */
	uint64_t pace;		       /* Characters a second, or 0 for no limit. */
	uint64_t budget_ns;	       /* 0 for none. */
	bool keeps_frames;	       /* So that any line can be printed again. */
	struct armour_encoder encoder; /* Only its parity and its rows. */

	struct sink_io *io;
	uint64_t first_at; /* The ring position of the dump's first numbered frame. */
	uint32_t lines;	   /* Of the whole dump, once it has been printed. */
	uint64_t due_ns;
	uint32_t summed_block; /* Whose parity the encoder holds. */
};

/* The most bytes that print within the budget, or that a dump can hold if there is none. */
uint64_t printer_capacity(const struct printer *printer);
/* Starts a dump of what the link delivers. */
void printer_begin(struct printer *printer, struct sink_io *io);
/* "N lines, about TIME", for what the link holds now. */
void printer_estimate(const struct printer *printer, char *text, size_t text_size);

/* These return 0, a write's error, -ECANCELED if the link is abandoned, or -EFBIG. */
int printer_print_dump(struct printer *printer);
int printer_print_again(struct printer *printer, uint32_t number);
int printer_print_end(struct printer *printer);

#endif
