// SPDX-License-Identifier: MIT
#include "platform/process/service.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "platform/base/clock.h"
#include "platform/base/result.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"

static int manager = -1;
static uint64_t watchdog_ns, fed_ns;

static uint64_t take_number_variable(const char *name)
{
	const char *text = getenv(name);
	uint64_t value;

	if (!text || parse_number(text, &value))
		value = 0;
	unsetenv(name);
	return value;
}

static int connect_to(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t bytes = offsetof(struct sockaddr_un, sun_path) + strlen(path);
	int error;

	if (!text_copy(address.sun_path, sizeof(address.sun_path), path))
		return -ENAMETOOLONG;
	if (*path == '@') /* An abstract name. */
		address.sun_path[0] = '\0';
	manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (manager < 0 || connect(manager, (struct sockaddr *)&address, (socklen_t)bytes)) {
		error = -errno;
		file_close(&manager);
		return error;
	}
	return 0;
}

int service_open(void)
{
	const char *path = getenv("NOTIFY_SOCKET");
	uint64_t pid = take_number_variable("WATCHDOG_PID");
	uint64_t watchdog_us = take_number_variable("WATCHDOG_USEC");
	int error = path && *path ? connect_to(path) : 0;

	unsetenv("NOTIFY_SOCKET");
	if (manager >= 0 && (!pid || pid == (uint64_t)getpid()) &&
	    watchdog_us < CLOCK_NEVER / NS_PER_US)
		watchdog_ns = watchdog_us * NS_PER_US;
	return error;
}

void service_notify(const char *state)
{
	if (manager >= 0)
		send(manager, state, strlen(state), 0);
}

void service_status(const char *line, size_t bytes)
{
	if (manager >= 0)
		send(manager, line, bytes, MSG_DONTWAIT);
}

uint64_t service_feed_watchdog(void)
{
	uint64_t now_ns;

	if (!watchdog_ns)
		return CLOCK_NEVER;
	now_ns = clock_steady_ns();
	if (now_ns - fed_ns >= watchdog_ns / 4) {
		service_notify("WATCHDOG=1");
		fed_ns = now_ns;
	}
	return fed_ns + watchdog_ns / 2;
}
