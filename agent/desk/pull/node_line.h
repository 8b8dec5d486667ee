/* SPDX-License-Identifier: MIT */
/* The line to a node's console: a TTY, or a command on a terminal. Either may drop characters. */
#ifndef AUXTAP_AGENT_DESK_PULL_NODE_LINE_H
#define AUXTAP_AGENT_DESK_PULL_NODE_LINE_H

#include "agent/base/port.h"
#include "proto/serial/log_scanner.h"

#define KEY_ENTER     "\r"
#define KEY_INTERRUPT "\003"

/* Too large for the stack. Start from all zeros, with patience_ns set. */
struct node_line {
	uint64_t patience_ns; /* How long the node may fail to answer. */
	const char *name;
	int fd, signals, via_pid;
	struct serial serial;
	bool closed;
	unsigned int interrupts, interrupts_allowed; /* By the user. */
	uint64_t round_trip_ns;
	uint64_t bytes, garbled_bytes, newlines; /* Heard so far. */
	struct log_listener listener;		 /* Either function may be NULL. */
	char last_text[LOG_TEXT_CHARS + 1];
	/* The end of what came since node_line_forget(), as it would stand on one endless row. */
	char echo[1024];
	bool after_return;
	bool echoes; /* Something that the typist typed has come back. */
	struct log_scanner scanner;
};

/* Both take over the signals that end a process. Close the line even if they fail. */
enum status node_line_open_tty(struct node_line *line, const struct port *port);
enum status node_line_open_command(struct node_line *line, const char *command);
void node_line_close(struct node_line *line);

/* Whether it is open, and the user still wants it. */
bool node_line_usable(const struct node_line *line);
/* Says why it is not. */
enum status node_line_fail(const struct node_line *line);

/* Says that the shell at this prompt does not echo, and what to do. */
enum status node_line_lacks_echo(const char *prompt);

void node_line_type(struct node_line *line, const char *text);
/* Waits for anything to happen. Returns false past the deadline, or if the line is not usable. */
bool node_line_listen(struct node_line *line, uint64_t deadline_ns);
void node_line_forget(struct node_line *line);

/* When to take a question for lost, if it is asked now after so many tries. */
uint64_t node_line_answer_due(const struct node_line *line, unsigned int tries);
/* Learns from an answer to what was last asked at asked_ns. */
void node_line_answered(struct node_line *line, uint64_t asked_ns, unsigned int earlier_tries);

/* Draws the live line for a transfer that began at start_ns. */
void transfer_show(const char *what, uint64_t done, uint64_t total, uint64_t start_ns);

#endif
