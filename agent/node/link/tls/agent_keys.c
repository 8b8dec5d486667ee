// SPDX-License-Identifier: MIT
#include "agent/node/link/tls/agent_keys.h"

#include <errno.h>

#include "agent/base/agent_name.h"
#include "platform/fs/file.h"
#include "platform/process/memory.h"
#include "proto/base/crc32c.h"

/* The files may grow by this much: enough to go from keygen's to a chain of 4096-bit RSA keys. */
#define GROWTH_BYTES ((size_t)12 << 10)

static struct {
	struct credential_paths paths;
	struct tls_credentials *in_use;
	struct tls_review review; /* Of the set in use, when it was taken. */
	char *buffer;		  /* Holds the files while they are looked at, and else zeros. */
	size_t buffer_bytes;
	/* Checksums of the texts in use, of those last seen, and of the fault last said. */
	uint32_t in_use_sum, seen_sum, said_sum;
} keys;

static size_t file_bytes(const char *path)
{
	struct file_status status;

	return path && !path_status(path, &status) ? (size_t)status.bytes : 0;
}

static size_t buffer_bytes(const struct credential_paths *paths)
{
	return file_bytes(paths->ca) + file_bytes(paths->cert) + file_bytes(paths->key) +
	       GROWTH_BYTES;
}

size_t agent_keys_bytes(const struct credential_paths *paths)
{
	return memory_taken(buffer_bytes(paths)) + tls_arena_bytes(buffer_bytes(paths));
}

static uint32_t add_to_sum(uint32_t sum, const char *text)
{
	return text ? crc32c(sum, text, strlen(text) + 1) : sum;
}

static uint32_t sum_of(const struct credential_texts *texts)
{
	return add_to_sum(add_to_sum(add_to_sum(0, texts->ca), texts->cert), texts->key);
}

/* A recorder may not connect until its first window, and a refusal then would cost that window. */
static bool parse_and_review(struct tls_credentials **credentials,
			     const struct credential_texts *texts, struct tls_review *review,
			     struct credential_fault *fault)
{
	const struct credential_paths *paths = &keys.paths;

	if (!credentials_parse(credentials, TLS_AGENT, texts, paths, fault))
		return false;
	tls_credentials_review(*credentials, review);
	if (review->trusts_nobody)
		return credentials_reject(
			fault,
			"--ca %s holds no CA's certificate that has not expired; give the ca.pem "
			"that signed the collector's, and check the clock",
			paths->ca);
	if (review->fault)
		return credentials_reject(
			fault,
			"--cert %s: the certificate, or one above it, %s; check the "
			"clock, or make the next with auxtap keygen --renew",
			paths->cert, review->fault);
	if (!agent_name_valid(review->name))
		return credentials_reject(
			fault,
			"--cert %s names the agent \"%s\", but a collector needs one common name of " AGENT_NAME_RULE,
			paths->cert, review->name);
	return true;
}

/* Whether there is none of the two faults that a collector may see otherwise than this node. */
static bool is_beyond_doubt(const struct tls_review *review, struct credential_fault *fault)
{
	if (review->early)
		return credentials_reject(
			fault,
			"%s is not valid yet by this machine's clock; a collector whose clock agrees "
			"will refuse it",
			keys.paths.cert);
	if (review->foreign)
		return credentials_reject(
			fault,
			"no CA in %s signed %s, so only a collector that trusts another will take it",
			keys.paths.ca, keys.paths.cert);
	return true;
}

static enum status take_first(const struct credential_texts *texts)
{
	/* A pipe has no size until it has been read. */
	size_t pem_bytes = strlen(texts->ca) + strlen(texts->cert) + GROWTH_BYTES;
	struct credential_fault fault;

	keys.buffer_bytes = buffer_bytes(&keys.paths);
	keys.buffer = memory_reserve(keys.buffer_bytes);
	if (!keys.buffer || tls_use_arena(MAX(pem_bytes, keys.buffer_bytes)))
		return fail("out of memory");
	if (!parse_and_review(&keys.in_use, texts, &keys.review, &fault))
		return fail("%s", fault.text);
	if (!is_beyond_doubt(&keys.review, &fault))
		say("%s", fault.text);
	keys.in_use_sum = keys.seen_sum = sum_of(texts);
	return STATUS_OK;
}

enum status agent_keys_open(const struct credential_paths *paths)
{
	struct credential_texts texts;
	enum status status;

	if (keys.buffer)
		return STATUS_OK;
	keys.paths = *paths;
	status = credential_texts_load(&texts, paths);
	if (!status)
		status = take_first(&texts);
	credential_texts_free(&texts);
	return status;
}

/* Reads a file into the buffer at *used. A pipe is not opened again, since that may block. */
static bool read_text(char **text, const char *path, size_t *used, struct credential_fault *fault)
{
	size_t room = keys.buffer_bytes - *used;
	int fd = file_open_regular(path);
	ssize_t got;

	*text = keys.buffer + *used;
	got = fd < 0 ? fd : file_read(fd, *text, room);
	file_close(&fd);
	if (got < 0)
		return credentials_reject(
			fault, "cannot read %s again: %s%s", path, error_text(got),
			got == -EACCES
				? "; its owner and mode must let --user, or else this user, read it"
				: "");
	if ((size_t)got == room)
		return credentials_reject(
			fault,
			"with %s, the files have grown by more than %s, which takes a restart",
			path, size_text(GROWTH_BYTES).text);
	*used += pem_tidy(*text, (size_t)got) + 1;
	return true;
}

/* Call wipe_texts() either way. */
static bool read_texts(struct credential_texts *texts, struct credential_fault *fault)
{
	size_t used = 0;

	texts->key = NULL;
	return read_text(&texts->ca, keys.paths.ca, &used, fault) &&
	       read_text(&texts->cert, keys.paths.cert, &used, fault) &&
	       (!keys.paths.key || read_text(&texts->key, keys.paths.key, &used, fault));
}

static void wipe_texts(void)
{
	explicit_bzero(keys.buffer, keys.buffer_bytes);
}

static void say_once(const struct credential_fault *fault, const char *consequence)
{
	uint32_t sum = add_to_sum(0, fault->text);

	if (sum != keys.said_sum)
		say("%s: %s", consequence, fault->text);
	keys.said_sum = sum;
}

void agent_keys_check_access(void)
{
	struct credential_texts texts;
	struct credential_fault fault;

	if (!read_texts(&texts, &fault))
		say_once(&fault, "a renewed certificate will take a restart");
	wipe_texts();
}

bool agent_keys_changed(void)
{
	struct credential_texts texts;
	struct credential_fault fault;
	bool changed = read_texts(&texts, &fault) && sum_of(&texts) != keys.seen_sum;

	wipe_texts();
	return changed;
}

/* The trial takes the part of the arena that a connection would. */
static bool passes_trial(const struct credential_texts *texts, bool is_refused,
			 struct credential_fault *fault)
{
	struct tls_credentials *trial;
	struct tls_review review;
	bool is_sound = parse_and_review(&trial, texts, &review, fault);

	tls_credentials_free(trial);
	if (!is_sound)
		return false;
	/* A collector files captures by this name, and would take the rest for another node's. */
	if (strcmp(review.name, keys.review.name) != 0)
		return credentials_reject(
			fault, "%s names the agent \"%s\" and not \"%s\", which takes a restart",
			keys.paths.cert, review.name, keys.review.name);
	/* Where agents and collectors have a CA each, every agent's certificate is foreign. */
	review.foreign &= !keys.review.foreign;
	return is_refused || is_beyond_doubt(&review, fault);
}

/*
 * The texts are parsed a second time, once the old set is freed. Each set thus goes into an empty
 * arena, which cannot fragment however often this is done.
 */
static bool take_next(const struct credential_texts *texts, bool is_refused,
		      struct credential_fault *fault)
{
	keys.seen_sum = sum_of(texts);
	if (keys.seen_sum == keys.in_use_sum)
		return true;
	if (!passes_trial(texts, is_refused, fault))
		return false;
	tls_credentials_free(keys.in_use);
	keys.in_use_sum = keys.seen_sum;
	if (!parse_and_review(&keys.in_use, texts, &keys.review, fault))
		return false;
	say("the certificate's files have changed, and the new ones are now in use");
	return true;
}

const struct tls_credentials *agent_keys_refresh(bool is_refused)
{
	struct credential_texts texts;
	struct credential_fault fault;

	if (read_texts(&texts, &fault) && take_next(&texts, is_refused, &fault))
		keys.said_sum = 0;
	else
		say_once(&fault, "keeping the certificate in use");
	wipe_texts();
	return keys.in_use;
}
