/* SPDX-License-Identifier: MIT */
/* Keeps a reader supplied with a capture that is still arriving. It polls, so NFS works too. */
#ifndef AUXTAP_AGENT_STORE_FOLLOW_H
#define AUXTAP_AGENT_STORE_FOLLOW_H

#include "agent/store/reader.h"

struct follow;

/*
 * Takes over SIGINT, and waits for the capture's description. *reader stays NULL if it is stopped
 * first. Close the reader and then this, either way.
 */
enum status follow_open(struct follow **opened, struct reader **reader, char *const *paths,
			size_t path_count);
/* Whether SIGINT has come, or stdout's reader has left. */
bool follow_is_stopped(struct follow *follow);
/* When the reader has no next piece: waits until it may have. False if it never will. */
bool follow_await_more(struct follow *follow, enum status *status);
void follow_close(struct follow *follow);

#endif
