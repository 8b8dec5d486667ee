/* SPDX-License-Identifier: MIT */
/*
 * Messages on stderr, from any thread, with no allocation. Each is one line, and control
 * characters in it are spelled out, so a format may take text from anywhere.
 */
#ifndef AUXTAP_AGENT_BASE_MESSAGE_H
#define AUXTAP_AGENT_BASE_MESSAGE_H

#include "proto/base/text.h"

#define MESSAGE_WAIT_NS NS_PER_S

/* The exit status. A function that returns another than STATUS_OK has already said why. */
enum status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_LOSS = 3,
};

void say(const char *format, ...) PRINTF_LIKE(1);
/* An indented line under the last message: what to do about it. */
void hint(const char *format, ...) PRINTF_LIKE(1);
/* Says "did you mean", unless suggestion is empty. */
void hint_nearest(const char *suggestion);

/* A message that all goes as it should. */
#define say_progress(...) (messages_are_quiet() ? (void)0 : say(__VA_ARGS__))
/* Turns off those messages and the live line. Only while there is one thread. */
void messages_set_quiet(bool quiet);
bool messages_are_quiet(void);

#define fail(...)   (say(__VA_ARGS__), STATUS_FAILED)
#define misuse(...) (say(__VA_ARGS__), STATUS_USAGE)

/* Messages and hints that were kept and not printed. Start from all zeros. */
struct transcript {
	char text[2048]; /* Each line ends in a NUL. Those that do not fit are left out. */
	size_t bytes, last_message;
};

#define for_each_transcript_line(line, transcript)  \
	for (const char *line = (transcript)->text; \
	     (line) < (transcript)->text + (transcript)->bytes; (line) += strlen(line) + 1)

/* Until it is called with NULL. Only while there is one thread. */
void messages_divert(struct transcript *transcript);

/* Starts each message with FILE:LINE, until it is called with NULL. Only while there is one thread.
 */
void messages_locate(const char *file, unsigned int line);
/*
 * From now on a line that stderr has no room for is dropped after this long, and counted. A
 * terminal always gets a few seconds.
 */
void messages_wait_at_most(uint64_t wait_ns);
/*
 * For a command that runs unattended. From now on a service manager, if there is one, shows the
 * last message as the status, and a line waits at most MESSAGE_WAIT_NS.
 */
void messages_join_service(void);

/* The text for a negative errno. */
const char *error_text(long error);

/* Whether stderr is a terminal, where a live line can be drawn over itself. */
bool progress_wanted(void);
/* Draws the live line, cut to the terminal's width. The next message erases it. */
void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_clear(void);

#endif
