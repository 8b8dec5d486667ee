/* SPDX-License-Identifier: MIT */
/* Puts a capture's description together from what opens each of its files. */
#ifndef AUXTAP_AGENT_STORE_PREAMBLE_H
#define AUXTAP_AGENT_STORE_PREAMBLE_H

#include "agent/store/capture.h"
#include "agent/store/catalog.h"
#include "agent/store/decoder.h"
#include "agent/store/file_heap.h"

/* Fills in capture's description, identity and receipt. Files with numbered frames join waiting. */
enum status preambles_read(struct file_group group, struct decoder *decoder,
			   struct capture *capture, struct file_heap *waiting);

#endif
