/* SPDX-License-Identifier: MIT */
/*
 * A file's preamble is the frames before its first numbered one. This puts a capture's description
 * together from the preambles of all its files.
 */
#ifndef AUXTAP_AGENT_STORE_PREAMBLE_H
#define AUXTAP_AGENT_STORE_PREAMBLE_H

#include "agent/store/capture.h"
#include "agent/store/catalog.h"
#include "agent/store/decoder.h"
#include "agent/store/file_heap.h"

/*
 * Fills in the capture's description, identity and receipt, and pushes each file that has numbered
 * frames onto waiting.
 */
enum status preambles_read(struct file_group group, struct decoder *decoder,
			   struct capture *capture, struct file_heap *waiting);

#endif
