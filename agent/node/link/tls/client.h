/* SPDX-License-Identifier: MIT */
/*
 * The agent's TLS client. It has one connection at a time, to the current collector of its list,
 * and carries a sender's bytes over it.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_CLIENT_H
#define AUXTAP_AGENT_NODE_LINK_TLS_CLIENT_H

#include "agent/node/link/pace.h"
#include "agent/node/link/tls/collector_list.h"
#include "agent/node/link/tls/scheduler.h"

struct client {
	struct sink_io *io;
	/* Asked before every wait: whether there is still a reason to go on. */
	bool (*should_continue)(struct client *client);
	int fd;
	struct tls *tls;
	bool stored;
	bool reported_failure; /* A failure to deliver was the last thing said. */
	bool announced;	       /* A collector may count this agent as armed. */
	bool awaits_entropy;   /* The random pool is not ready, and the user knows. */
	bool was_accepted;     /* A collector has taken this agent's certificate. */
	bool takes_fire;
	uint32_t own_run;  /* Spooled captures of an earlier process have another. */
	uint32_t recorder; /* See struct wire_message. */
	struct wire_machine machine;
	uint64_t fire_debt_ns; /* The time until which past requests to fire have used the rate. */
	struct helper_process entropy_helper;
	struct pace pace;
	uint64_t linger_ns;
	uint64_t give_up_ns;  /* CLOCK_NEVER while the capture thread goes on. */
	uint64_t grace_bytes; /* May still be paced out without counting against --linger. */
	struct scheduler scheduler;
	struct collector_list collectors;
};

/* Returns 0 once the collector is verified and the sender greets it. Disconnect either way. */
int client_connect(struct client *client, struct sender *sender);
/*
 * Reads and writes what it can. Returns 0 if all is sent, -EINPROGRESS if more can be when due,
 * -EAGAIN if the socket is full, or what ended the connection.
 */
int client_exchange(struct client *client, struct sender *sender);
bool client_is_connected(int result);
/* Sleeps until the next exchange is due, given the last one's result, or the socket has events. */
void client_wait(struct client *client, const struct sender *sender, int result, short events);
/* When to stop waiting for a collector that has all its frames. */
uint64_t client_shutdown_deadline(const struct client *client);
/* Announces the connection's end, and waits for the collector to close its side. */
void client_shut_down(struct client *client);
void client_disconnect(struct client *client, struct sender *sender);

/* Before disconnecting: sets the collector's health by the error, and describes its cause. */
void client_classify_error(struct client *client, const struct sender *sender, int error,
			   char cause[CAUSE_TEXT_SIZE]);
/* Tells the user what to do about the error, if there is any advice. */
void client_hint(const struct client *client, int error);
/* Whether a certificate was refused, and there are already newer files to try. */
bool client_has_newer_keys(int error);
/* Waits out the sender's back-off. Before it, waits pause_ns or until the key files change. */
void client_back_off(struct client *client, struct sender *sender, uint64_t pause_ns);

#endif
