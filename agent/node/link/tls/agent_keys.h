/* SPDX-License-Identifier: MIT */
/*
 * The CAs, the certificate and the key that this agent connects with. It reads their files again
 * before each connection, so that they can be renewed while it runs. A process has one set, as it
 * has one arena for TLS.
 */
#ifndef AUXTAP_AGENT_NODE_LINK_TLS_AGENT_KEYS_H
#define AUXTAP_AGENT_NODE_LINK_TLS_AGENT_KEYS_H

#include "agent/base/credentials.h"

/* The memory that agent_keys_open() reserves. */
size_t agent_keys_bytes(const struct credential_paths *paths);
/* Loads the first set. It lasts as long as the process, and later calls do nothing. */
enum status agent_keys_open(const struct credential_paths *paths);

/* The rest is for the link thread, once it is confined. It uses only that memory. */

/* Warns if this thread cannot read the files. */
void agent_keys_check_access(void);
/* Whether the files differ from what agent_keys_refresh() last saw. It parses nothing. */
bool agent_keys_changed(void);
/*
 * Returns the set for the next connection: the one in the files if that is sound, and else the one
 * in use. No connection may be open. is_refused says that no collector takes the one in use, which
 * makes a set that only a collector can judge worth trying.
 */
const struct tls_credentials *agent_keys_refresh(bool is_refused);

#endif
