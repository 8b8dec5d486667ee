// SPDX-License-Identifier: MIT
#include "agent/base/entropy.h"

#include "agent/base/message.h"
#include "platform/base/random.h"

void entropy_announce_wait(const char *what)
{
	say("%s is waiting for entropy: the kernel's random pool is not ready yet", what);
	hint("a hardware generator's driver, or a seed that is credited at boot, shortens the wait");
}

void entropy_await(const char *what)
{
	if (random_is_ready())
		return;
	entropy_announce_wait(what);
	random_await();
}
