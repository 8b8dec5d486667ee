// SPDX-License-Identifier: MIT
/* A request on a recorder's socket, or on a collector's. */
#include "proto/base/text.h"
#include "proto/exchange/control.h"
#include "tests/fuzz/harness.h"

void fuzz(struct span input)
{
	char *line = text_of(input), *same = text_of(input);
	struct control_request request;
	struct store_request to_store;

	if (!control_parse(&request, line)) {
		assert(strlen(request.text) < CONTROL_TEXT_SIZE && !strpbrk(request.text, "\r\n"));
		assert(request.verb != CONTROL_MARK || request.text[0]);
	}
	if (!control_parse_store(&to_store, same)) {
		assert(to_store.glob[0] && strlen(to_store.glob) < STORE_GLOB_SIZE);
		assert(strlen(to_store.reason) < CONTROL_TEXT_SIZE &&
		       !strpbrk(to_store.reason, "\r\n"));
		glob_matches(to_store.glob, "rack7-node1");
	}
	free(same);
	free(line);
}
