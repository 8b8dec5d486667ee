// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/demangler.h"

#include <stdio.h>

#include "platform/fs/file.h"
#include "platform/process/subprocess.h"
#include "platform/process/wait.h"
#include "proto/base/text.h"

/* A short name can stand for an endless one, so an answer has this long to end. */
#define ANSWER_NS (5 * NS_PER_S)

static bool is_mangled(const char *name)
{
	for (const char *at = name; *at; at++)
		if (*at <= ' ' || *at > '~')
			return false;
	return starts_with(name, "_Z") || starts_with(name, "_R");
}

static bool start(struct demangler *demangler)
{
	char *const argv[] = { (char[]){ "c++filt" }, (char[]){ "--no-params" },
			       (char[]){ "--no-verbose" }, NULL };

	if (!demangler->is_running)
		demangler->fd = subprocess_on_socket(argv, &demangler->pid);
	demangler->is_running = demangler->fd >= 0;
	return demangler->is_running;
}

/* Reads one line, and keeps as much of it as fits. */
static bool read_answer(int fd, char answer[SYMBOL_NAME_SIZE])
{
	uint64_t deadline_ns = clock_steady_ns() + ANSWER_NS;
	struct pollfd readable = { fd, POLLIN, 0 };
	char part[SYMBOL_NAME_SIZE];
	size_t used = 0;

	while (clock_steady_ns() < deadline_ns && wait_for(&readable, 1, deadline_ns) > 0) {
		ssize_t got = file_read_some(fd, part, sizeof(part));
		bool is_last = got > 0 && part[got - 1] == '\n';
		size_t kept;

		if (got <= 0)
			return false;
		kept = MIN((size_t)got - is_last, SYMBOL_NAME_SIZE - 1 - used);
		memcpy(answer + used, part, kept);
		used += kept;
		answer[used] = '\0';
		if (is_last)
			return used;
	}
	return false;
}

void demangle(struct demangler *demangler, char name[SYMBOL_NAME_SIZE])
{
	char line[SYMBOL_NAME_SIZE + 1];
	size_t bytes;

	if (demangler->has_failed || !is_mangled(name))
		return;
	bytes = (size_t)snprintf(line, sizeof(line), "%s\n", name);
	demangler->has_failed = !start(demangler) || file_write(demangler->fd, line, bytes) ||
				!read_answer(demangler->fd, line);
	if (!demangler->has_failed)
		text_copy(name, SYMBOL_NAME_SIZE, line);
}

void demangler_close(struct demangler *demangler)
{
	if (demangler->is_running)
		subprocess_hang_up(&demangler->fd, demangler->pid);
}
