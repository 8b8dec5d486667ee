// SPDX-License-Identifier: MIT
#include "agent/base/revocation_file.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/credentials.h"
#include "agent/base/output_file.h"
#include "platform/base/clock.h"
#include "platform/fs/folder.h"
#include "proto/base/text.h"

#define LIST_MAX_BYTES ((size_t)16 << 20)

/* *content is in the heap, and file spans it. */
static enum status read_list(char **content, struct span *file, const char *path)
{
	int error = path_load(path, LIST_MAX_BYTES, content, &file->bytes);

	if (error == -EFBIG)
		return fail("the revocation list %s is larger than %s", path,
			    size_text(LIST_MAX_BYTES).text);
	if (error)
		return fail("cannot read the revocation list %s: %s", path, error_text(error));
	file->data = (const uint8_t *)*content;
	if (!revocations_are_der(*file))
		file->bytes = pem_tidy(*content, file->bytes);
	return STATUS_OK;
}

enum status revocation_file_load(struct revocations **revocations, const char *path,
				 const struct tls_credentials *credentials)
{
	struct span file;
	char *content;
	int error;

	*revocations = NULL;
	if (read_list(&content, &file, path))
		return STATUS_FAILED;
	error = revocations_parse(revocations, credentials, file);
	free(content);
	if (error == -EKEYREJECTED)
		return fail("no trusted CA signed the revocation list %s; if an intermediate did, "
			    "add its certificate to --ca",
			    path);
	if (error == -EBADMSG)
		return fail("%s is no revocation list in PEM or DER form, or it has a critical "
			    "extension or a hash older than SHA-256",
			    path);
	return error ? fail("cannot load %s: %s", path, error_text(error)) : STATUS_OK;
}

static enum status replace_list(const char *path, const char *pem)
{
	struct output_file file;
	enum status status = output_file_open(&file, path, OUTPUT_FORCE);

	if (!status) {
		write_string(&file.writer, pem);
		status = output_file_commit(&file);
	}
	output_file_close(&file);
	if (!status)
		say("wrote %s", path);
	return status;
}

static enum status reissue(struct revocation_request *request, const char *path,
			   const struct text_list *names)
{
	char *earlier = NULL, *pem;
	enum status status;
	int error;

	if (path_exists(path) && read_list(&earlier, &request->earlier, path))
		return STATUS_FAILED;
	error = revocations_issue(request, &pem);
	if (error == -ENOKEY)
		status = fail("--revoke: %s.pem holds no certificate from this CA",
			      names->items[request->culprit]);
	else if (error == -EBADMSG)
		status = fail("%s is not a revocation list from this CA; restore it, or remove it "
			      "and revoke every name again",
			      path);
	else if (error == -EINVAL)
		status = fail("cannot sign %s: ca.pem and ca.key are not a certificate and its "
			      "unencrypted key",
			      path);
	else if (error)
		status = fail("cannot make %s: %s", path, error_text(error));
	else
		status = replace_list(path, pem);
	free(earlier);
	free(pem);
	return status;
}

static enum status load_certificates(char **pems, const char *dir, const struct text_list *names)
{
	char path[PATH_MAX];

	for (size_t i = 0; i < names->count; i++) {
		if (!strcmp(names->items[i], "ca"))
			return misuse("--revoke: a CA cannot revoke itself; make a new one");
		if (path_format(path, "%s/%s.pem", dir, names->items[i]))
			return fail("--revoke: the path is too long");
		if (pem_load(&pems[i], "the certificate to revoke,", path))
			return STATUS_FAILED;
	}
	return STATUS_OK;
}

enum status revocation_file_extend(const char *dir, const char *ca_pem, const char *ca_key_pem,
				   const struct text_list *names)
{
	char path[PATH_MAX], **pems = calloc(names->count + 1, sizeof(*pems));
	struct revocation_request request = { .ca_pem = ca_pem,
					      .ca_key_pem = ca_key_pem,
					      .pems = pems,
					      .count = names->count,
					      .now_s = clock_wall_ns() / NS_PER_S };
	enum status status;
	int lock;

	if (!pems)
		return fail("out of memory");
	/* Without the lock, two runs at once would lose the names that one of them added. */
	lock = folder_lock(dir);
	if (lock == -EAGAIN)
		status = fail("another auxtap is using %s; try again", dir);
	else if (path_format(path, "%s/" REVOCATION_FILE_NAME, dir))
		status = fail("--dir: the path is too long");
	else
		status = load_certificates(pems, dir, names);
	if (!status)
		status = reissue(&request, path, names);
	for (size_t i = 0; i < names->count; i++)
		pem_free(pems[i]);
	free(pems);
	file_close(&lock);
	return status;
}
