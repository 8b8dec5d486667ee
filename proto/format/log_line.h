/* SPDX-License-Identifier: MIT */
/* Kernel log lines: as /dev/kmsg gives them, and as the data of a FRAME_LOG holds them. */
#ifndef AUXTAP_PROTO_FORMAT_LOG_LINE_H
#define AUXTAP_PROTO_FORMAT_LOG_LINE_H

#include "proto/base/bytes.h"

#define LOG_EVENT_NAME "kmsg"
/*
 * These identify the log in a capture. The kernel counts its own event ids and tracepoints from 1,
 * and never comes near them.
 */
#define LOG_EVENT_ID	  ((uint64_t)1 << 62)
#define LOG_TRACEPOINT_ID UINT16_MAX
#define LOG_SOURCE	  (UINT16_MAX - 1)

/* The most that one read of /dev/kmsg gives, and so the most text in a line, with its NUL. */
#define LOG_TEXT_SIZE	   8192
#define LOG_LINE_MAX_BYTES (2 * sizeof(uint64_t) + 2 * sizeof(uint16_t) + LOG_TEXT_SIZE)
#define LOG_LEVELS	   8

struct log_line {
	uint64_t time_ns;
	uint64_t number;   /* The kernel's count of lines since it started. */
	uint16_t priority; /* syslog's: facility * LOG_LEVELS + level. */
	const char *text;  /* Borrowed. The kernel spells what is not printable ASCII as \xHH. */
};

/* A program may write any words to the log, but never under the kernel's facility, which is 0. */
static inline bool log_is_kernels(const struct log_line *line)
{
	return line->priority < LOG_LEVELS;
}

/* Parses one record of /dev/kmsg, and cuts it after its text. Returns 0 or -EBADMSG. */
int log_line_parse(struct log_line *line, char *record);

void log_line_put(struct packer *packer, const struct log_line *line);
/* Returns false, and leaves the cursor where it was, if no whole line is there. */
bool log_line_take(struct cursor *cursor, struct log_line *line);
/* Counts the whole lines. If whole is not NULL, it is set to whether no bytes are left over. */
size_t log_line_count(struct span lines, bool *whole);

#endif
