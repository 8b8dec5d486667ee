/* SPDX-License-Identifier: MIT */
/*
 * A command's output. A file is private, is written under a temporary name, and takes its own only
 * once it is whole. "-", a device and a FIFO are written in place.
 */
#ifndef AUXTAP_AGENT_BASE_OUTPUT_FILE_H
#define AUXTAP_AGENT_BASE_OUTPUT_FILE_H

#include "agent/base/writer.h"
#include "platform/fs/file.h"
#include "platform/process/unfinished_file.h"

enum output_flag {
	OUTPUT_FORCE = 1 << 0,	/* Replace a file that exists. */
	OUTPUT_BINARY = 1 << 1, /* Refuse a terminal. */
};

/* It must stay in place from open to close. */
struct output_file {
	struct writer writer;
	const char *name; /* For messages. */
	bool seekable;	  /* file_write_at() works, with the writer's positions. */
	bool force;
	char path[PATH_MAX], temporary[PATH_MAX]; /* Empty if it is written in place. */
	struct unfinished_file unfinished;
};

/* Borrows path. Close the file even if this fails. */
enum status output_file_open(struct output_file *file, const char *path, unsigned int flags);
/* Flushes it, syncs it and gives it its name. A pipe whose reader has left is no failure. */
enum status output_file_commit(struct output_file *file);
/* Removes a file that was not committed. */
void output_file_close(struct output_file *file);

#endif
