// SPDX-License-Identifier: MIT
#include "agent/base/line_reader.h"

int line_reader_open(struct line_reader *reader, const char *path)
{
	reader->fd = file_open(path);
	reader->at = reader->bytes = 0;
	return MIN(reader->fd, 0);
}

static bool refill(struct line_reader *reader)
{
	size_t kept = reader->bytes - reader->at;
	ssize_t got = 0;

	memmove(reader->text, reader->text + reader->at, kept);
	if (reader->fd >= 0)
		got = file_read_some(reader->fd, reader->text + kept,
				     sizeof(reader->text) - 1 - kept);
	reader->at = 0;
	reader->bytes = kept + (size_t)MAX(got, 0);
	return got > 0;
}

char *line_reader_next(struct line_reader *reader)
{
	char *line, *end;

	do
		end = memchr(reader->text + reader->at, '\n', reader->bytes - reader->at);
	while (!end && refill(reader));
	if (reader->at == reader->bytes)
		return NULL;
	line = reader->text + reader->at;
	reader->at = end ? (size_t)(end + 1 - reader->text) : reader->bytes;
	*(end ? end : reader->text + reader->bytes) = '\0';
	return line;
}

void line_reader_close(struct line_reader *reader)
{
	file_close(&reader->fd);
}

char *next_word(char **line)
{
	char *word = *line + strspn(*line, " \t"), *end = word + strcspn(word, " \t");

	*line = end + strspn(end, " \t");
	*end = '\0';
	return word;
}
