/* SPDX-License-Identifier: MIT */
/* Lets a command line name a capture by a store and the start of its id. */
#ifndef AUXTAP_AGENT_STORE_ID_PREFIX_H
#define AUXTAP_AGENT_STORE_ID_PREFIX_H

#include "agent/base/message.h"

/*
 * Replaces "store 5f0c", "store/5f0c" and "store/bmc7/5f0c" by that capture's folders. A path that
 * exists is never taken for a prefix. The new list lasts as long as the process.
 */
enum status id_prefixes_resolve(char ***paths, size_t *path_count);

#endif
