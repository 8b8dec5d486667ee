/* SPDX-License-Identifier: MIT */
/* Tells a file's kind by its first bytes, so that a wrong input is refused by name. */
#ifndef AUXTAP_PROTO_FORMAT_FILE_KIND_H
#define AUXTAP_PROTO_FORMAT_FILE_KIND_H

#include "proto/base/bytes.h"

#define FILE_KIND_HEAD_BYTES 16

enum file_content {
	CONTENT_UNKNOWN,
	CONTENT_CAPTURE,
	CONTENT_PERF_DATA,
	CONTENT_RING,
	CONTENT_FOREIGN,
};

struct file_kind {
	enum file_content content;
	const char *name; /* This completes the message "FILE is ...". */
	const char *fix;  /* This is the advice to give when a command wants another kind. */
};

/* head is at least FILE_KIND_HEAD_BYTES long, or is the whole file. Never NULL. */
const struct file_kind *file_kind(struct span head);

#endif
