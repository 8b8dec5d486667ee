/* SPDX-License-Identifier: MIT */
/* Keeps a reader supplied with a capture that is still arriving. It polls, so NFS works too. */
#ifndef AUXTAP_AGENT_STORE_FOLLOW_H
#define AUXTAP_AGENT_STORE_FOLLOW_H

#include "agent/store/reader.h"

struct follow;

/*
 * Takes over SIGINT, and waits for the capture's description. *reader stays NULL if following is
 * stopped before that arrives. Even if this fails, close the reader and then *opened.
 */
enum status follow_open(struct follow **opened, struct reader **reader, char *const *paths,
			size_t path_count);
/* Whether SIGINT has come, or stdout's reader has left. */
bool follow_is_stopped(struct follow *follow);
/*
 * Call this when the reader has run out of pieces. It waits until there may be more, and returns
 * false if there never will be.
 */
bool follow_await_more(struct follow *follow, enum status *status);
void follow_close(struct follow *follow);

#endif
