/* SPDX-License-Identifier: MIT */
/* Paths in the commands that auxtap prints for the user to run. */
#ifndef AUXTAP_AGENT_BASE_SHELL_WORD_H
#define AUXTAP_AGENT_BASE_SHELL_WORD_H

#include <limits.h>

#define SHELL_WORD_SIZE (sizeof("'\\''") * PATH_MAX)

/* The path itself, or quoted if a shell would not take it as one word. */
const char *shell_word(const char *path, char quoted[SHELL_WORD_SIZE]);

#endif
