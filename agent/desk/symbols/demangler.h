/* SPDX-License-Identifier: MIT */
/* Has c++filt spell out the names of C++ and Rust. It is started for the first such name. */
#ifndef AUXTAP_AGENT_DESK_SYMBOLS_DEMANGLER_H
#define AUXTAP_AGENT_DESK_SYMBOLS_DEMANGLER_H

#include "agent/desk/symbols/symbol_table.h"

/* Start from all zeros. */
struct demangler {
	int fd, pid;
	bool is_running, has_failed;
};

/* Rewrites the name, without its parameters as perf does. Without c++filt it stays as it is. */
void demangle(struct demangler *demangler, char name[SYMBOL_NAME_SIZE]);
void demangler_close(struct demangler *demangler);

#endif
