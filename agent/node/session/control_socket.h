/* SPDX-License-Identifier: MIT */
/*
 * --socket: takes the requests of proto/exchange/control.h, in the capture thread, and never waits.
 *
 * Each client goes through these states, and is closed on an error or after the last:
 *
 *   READING  Its request is not whole yet.
 *   WAITING  Its trigger has fired, and it asked for a copy of a window that the link has yet to
 * get. COPYING  That window is pinned in the ring, and goes out as fast as the client takes it.
 *   UNSAFE   Its window is not yet delivered or spooled.
 */
#ifndef AUXTAP_AGENT_NODE_SESSION_CONTROL_SOCKET_H
#define AUXTAP_AGENT_NODE_SESSION_CONTROL_SOCKET_H

#include "agent/node/session/mode.h"
#include "proto/exchange/control.h"

#define CONTROL_MAX_CLIENTS 8
#define CONTROL_POLLS	    (1 + CONTROL_MAX_CLIENTS)

enum client_state {
	CLIENT_NONE,
	CLIENT_READING,
	CLIENT_WAITING,
	CLIENT_COPYING,
	CLIENT_UNSAFE,
};

struct control_client {
	enum client_state state;
	int fd;
	uint64_t deadline_ns; /* While it is READING or COPYING. */
	uint64_t window, most_bytes;
	struct span description; /* What is left of the copy: this, and the ring from at on. */
	uint64_t at;
	size_t line_bytes;
	char line[CONTROL_LINE_SIZE];
};

struct control_socket {
	struct run *run;
	const struct mode_row *mode;
	int listener;	       /* -1 without --socket. Every call then does nothing. */
	uint64_t listen_at_ns; /* No client is accepted before this time. */
	struct control_client clients[CONTROL_MAX_CLIENTS];
};

/* Refuses the paths that control_open() would. */
enum status control_check(const char *path);
/* For a socket with its first three fields set. path may be NULL. Close it either way. */
enum status control_open(struct control_socket *control, const char *path);
/* Fills in CONTROL_POLLS entries. Returns when to go on even if none becomes ready. */
uint64_t control_arm(const struct control_socket *control, struct pollfd *polls);
/* After a drain that began at drained_ns, and before the mode's step. */
void control_read(struct control_socket *control, const struct pollfd *polls, uint64_t drained_ns);
/* After the mode's step. Returns whether it has let go of a window, for which the mode may wait. */
bool control_write(struct control_socket *control);
/* Once the sources have stopped: waits until the copy that is under way has gone out. */
void control_finish_copy(struct control_socket *control);
/* Tells those who still wait that their window is not safe. */
void control_close(struct control_socket *control);

#endif
