// SPDX-License-Identifier: MIT
#include "agent/desk/pull/push_coding.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "platform/tls/base64.h"
#include "platform/tls/md5.h"
#include "platform/tls/sha256.h"
#include "proto/base/cksum.h"

#define OCTAL_CHARS 4 /* With its backslash or its space. */

static struct line_sum in_hex(const uint8_t *digest, size_t bytes)
{
	struct line_sum out;

	for (size_t i = 0; i < bytes; i++)
		sprintf(out.text + 2 * i, "%02x", digest[i]);
	return out;
}

static struct line_sum sum_of_md5sum(struct span text)
{
	uint8_t digest[MD5_BYTES];

	md5(text, digest);
	return in_hex(digest, sizeof(digest));
}

struct line_sum sum_of_sha256sum(struct span text)
{
	uint8_t digest[SHA256_BYTES];

	sha256(text, digest);
	return in_hex(digest, sizeof(digest));
}

static struct line_sum sum_of_cksum(struct span text)
{
	struct line_sum out;

	sprintf(out.text, "%" PRIu32, posix_cksum(text));
	return out;
}

const struct push_check push_checks[] = {
	{ "md5sum", sum_of_md5sum },
	{ "sha256sum", sum_of_sha256sum },
	{ "cksum", sum_of_cksum },
	{ NULL, sum_of_numbers },
};

/* Only letters and digits stand for themselves, so that a shell would make nothing of the line. */
static size_t encode_escapes(char *text, size_t chars, struct span bytes)
{
	size_t at = 0, length = 0;

	for (; at < bytes.bytes && length + OCTAL_CHARS <= chars; at++) {
		uint8_t c = bytes.data[at], next = at + 1 < bytes.bytes ? bytes.data[at + 1] : 0;

		if (isalnum(c))
			text[length++] = (char)c;
		else if (next >= '0' && next <= '9')
			length += (size_t)sprintf(text + length, "\\%03o", c);
		else
			length += (size_t)sprintf(text + length, "\\%o", c);
	}
	text[length] = '\0';
	return at;
}

static size_t encode_numbers(char *text, size_t chars, struct span bytes)
{
	size_t at = 0, length = 0;

	for (; at < bytes.bytes && length + OCTAL_CHARS <= chars; at++)
		length += (size_t)sprintf(text + length, at ? " %o" : "%o", bytes.data[at]);
	return at;
}

const struct push_coding push_base64 = { "printf '%s\\n' $*|base64 -d", base64_encode };
const struct push_coding push_escapes = { "for b;do printf $b||return;done", encode_escapes };
const struct push_coding push_numbers = { "printf \"$(printf '\\\\%s' $*)\"", encode_numbers };
