// SPDX-License-Identifier: MIT
#include "agent/base/agent_name.h"

#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

bool agent_name_valid(const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS);

	return length && length <= AGENT_NAME_MAX && !name[length] && !strchr(".-", name[0]);
}
