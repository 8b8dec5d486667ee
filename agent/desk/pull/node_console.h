/* SPDX-License-Identifier: MIT */
/* The connection to a node's console: a TTY, or a command on a terminal. It may drop characters. */
#ifndef AUXTAP_AGENT_DESK_PULL_NODE_CONSOLE_H
#define AUXTAP_AGENT_DESK_PULL_NODE_CONSOLE_H

#include "agent/base/port.h"
#include "proto/serial/log_scanner.h"

#define KEY_ENTER     "\r"
#define KEY_INTERRUPT "\003"

/* Too large for the stack. Start from all zeros, with timeout_ns set. */
struct node_console {
	uint64_t timeout_ns; /* How long the node may fail to answer. */
	const char *name;
	int fd, signals, via_pid;
	struct serial serial;
	bool closed;
	unsigned int interrupts, interrupts_allowed; /* By the user. */
	uint64_t round_trip_ns;
	uint64_t bytes, garbled_bytes, newlines; /* Received so far. */
	struct log_listener listener;		 /* Either function may be NULL. */
	char last_text[LOG_TEXT_CHARS + 1];
	/* The end of what came since node_console_clear_echo(), as if the terminal had no margin.
	 */
	char echo[1024];
	bool after_return;
	bool echoes; /* The shell has echoed some of what was typed. */
	struct log_scanner scanner;
};

/* Both take over the signals that end a process. Close the console even if they fail. */
enum status node_console_open_tty(struct node_console *console, const struct port *port);
enum status node_console_open_command(struct node_console *console, const char *command);
void node_console_close(struct node_console *console);

/* Whether it is open, and the user still wants it. */
bool node_console_usable(const struct node_console *console);
/* Says why it is not. */
enum status node_console_fail(const struct node_console *console);

/* Says that the shell at this prompt does not echo, and what to do. */
enum status node_console_lacks_echo(const char *prompt);

void node_console_type(struct node_console *console, const char *text);
/* Waits for anything to happen. Returns false past the deadline, or if it is not usable. */
bool node_console_listen(struct node_console *console, uint64_t deadline_ns);
void node_console_clear_echo(struct node_console *console);

/* The deadline for the answer to a line that is typed now, after so many earlier tries. */
uint64_t node_console_answer_due(const struct node_console *console, unsigned int tries);
/* Updates the round trip time, given an answer to what was last typed at asked_ns. */
void node_console_answered(struct node_console *console, uint64_t asked_ns,
			   unsigned int earlier_tries);

/* Shows the progress of a transfer that began at start_ns. */
void transfer_show(const char *what, uint64_t done, uint64_t total, uint64_t start_ns);

#endif
