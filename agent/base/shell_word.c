// SPDX-License-Identifier: MIT
#include "agent/base/shell_word.h"

#include "proto/base/bytes.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"
#define QUOTE_IN_QUOTES	 "'\\''"

const char *shell_word(const char *path, char quoted[SHELL_WORD_SIZE])
{
	struct packer packer = packer_over(quoted, SHELL_WORD_SIZE);

	if (!path[strspn(path, PLAIN_CHARACTERS)])
		return path;
	put_u8(&packer, '\'');
	for (; *path; path++) {
		if (*path == '\'')
			put_bytes(&packer, QUOTE_IN_QUOTES, strlen(QUOTE_IN_QUOTES));
		else
			put_bytes(&packer, path, 1);
	}
	put_bytes(&packer, "'", sizeof("'"));
	return quoted;
}
