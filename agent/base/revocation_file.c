// SPDX-License-Identifier: MIT
#include "agent/base/revocation_file.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/credentials.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"

enum status revocation_file_read(char **content, struct span *file, const char *path)
{
	int error = path_load(path, REVOCATION_FILE_MAX_BYTES, content, &file->bytes);

	if (error == -EFBIG)
		return fail("the revocation list %s is larger than %s", path,
			    size_text(REVOCATION_FILE_MAX_BYTES).text);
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
	if (revocation_file_read(&content, &file, path))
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
