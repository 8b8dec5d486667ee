// SPDX-License-Identifier: MIT
/* A request on a recorder's socket. */
#include "proto/exchange/control.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	char *line = calloc(1, input.bytes + 1);
	struct control_request request;

	if (input.bytes)
		memcpy(line, input.data, input.bytes);
	if (!control_parse(&request, line)) {
		assert(strlen(request.text) < CONTROL_TEXT_SIZE && !strpbrk(request.text, "\r\n"));
		assert(request.verb != CONTROL_MARK || request.text[0]);
	}
	free(line);
}
