/* SPDX-License-Identifier: MIT */
/* Reads a text file of any length line by line, with no heap. */
#ifndef AUXTAP_AGENT_BASE_LINE_READER_H
#define AUXTAP_AGENT_BASE_LINE_READER_H

#include "platform/fs/file.h"

struct line_reader {
	int fd;
	size_t at, bytes;
	char text[PATH_MAX + 256]; /* A line of /proc/PID/maps fits. */
};

/* A file that failed to open reads as empty, and may still be closed. */
int line_reader_open(struct line_reader *reader, const char *path);
/* The next line without its end, or NULL. A longer line than fits comes in parts. */
char *line_reader_next(struct line_reader *reader);
void line_reader_close(struct line_reader *reader);

/* Cuts the next word off a line, in place. The word is empty at the line's end. */
char *next_word(char **line);

#endif
