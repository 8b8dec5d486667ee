/* SPDX-License-Identifier: MIT */
/*
 * Finds armour lines in what a console printed, or in a log of it, fed in blocks of any size.
 *
 * It first makes plain ASCII of the bytes. Dropping NULs and bytes above 127 decodes UTF-16 too.
 * An armour line that is then unbroken is handed over at once. One in several fragments comes with
 * the next that is whole, when the window is full, or at log_scanner_settle().
 */
#ifndef AUXTAP_PROTO_SERIAL_LOG_SCANNER_H
#define AUXTAP_PROTO_SERIAL_LOG_SCANNER_H

#include "proto/serial/line_joiner.h"

#define LOG_WINDOW_CHARS JOINER_MAX_TEXT_CHARS
#define LOG_REACH_CHARS	 ((size_t)(16 * KIB)) /* From a line's first fragment to its last. */
#define LOG_TEXT_CHARS	 1024

struct log_listener {
	/* A line may come more than once. */
	line_taker *line;
	/*
	 * Optional: any other line that is not empty, as soon as it ends. It is printable ASCII,
	 * cut to its last LOG_TEXT_CHARS. The fragments of a broken armour line come here too.
	 */
	void (*text)(void *context, const char *text);
	void *context;
};

/* Where the scanner is in a terminal's escape sequence. next_escape() moves it, byte by byte. */
enum log_escape {
	LOG_PLAIN,
	LOG_ESCAPE,	      /* After ESC. */
	LOG_CONTROL_SEQUENCE, /* After ESC [ */
	LOG_CONTROL_STRING,   /* Such as a window's title. */
};

/* About 700 KiB: not for the stack. */
struct log_scanner {
	struct log_listener listener;
	enum log_escape escape;
	bool after_caret;
	size_t used, line_start;
	size_t line_due; /* Where the last mark's line ends, if it is unbroken. */
	uint8_t window[LOG_WINDOW_CHARS], view[LOG_WINDOW_CHARS];
	char text[LOG_TEXT_CHARS + 1];
	/* The second takes backspaces for noise. Neither reading may use up the other's credit. */
	struct line_joiner joiner, second_joiner;
};

void log_scanner_init(struct log_scanner *scanner, struct log_listener listener);
void log_scanner_feed(struct log_scanner *scanner, struct span bytes);
/* Hands over the armour lines that it can join by now. Call it at a log's end, or in a pause. */
void log_scanner_settle(struct log_scanner *scanner);
/* The line of text that has not ended yet, such as a prompt. Valid until the next call of any. */
const char *log_scanner_pending(struct log_scanner *scanner);

#endif
