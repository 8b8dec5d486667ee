// SPDX-License-Identifier: MIT
#include "agent/desk/keys/revoking.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/revocation_file.h"
#include "platform/tls/revocation_issue.h"

/* NAME.pem counts too if its certificate has another name, as a renamed file's does. */
enum status plan_revoking_all(struct key_folder *folder, const char *name)
{
	struct ledger_entry *in_file = NULL;
	char file_name[PATH_MAX];
	int error = path_format(file_name, "%s.pem", name);

	if (!error)
		error = key_folder_enter_file(folder, file_name, &in_file);
	if (error && error != -ENOENT && error != -EBADMSG)
		return fail("--revoke: cannot read %s/%s.pem: %s", folder->dir, name,
			    error_text(error));
	if (!in_file && !ledger_newest(&folder->ledger, name))
		return refuse_unknown_name(folder, "--revoke", name);
	if (in_file)
		in_file->to_revoke = true;
	else if (!error)
		say("%s/%s holds no certificate from this CA, so only the ledger's are revoked",
		    folder->dir, file_name);
	for_each_ledger_entry_of(entry, &folder->ledger, name)
		entry->to_revoke = true;
	return STATUS_OK;
}

enum status plan_revoking_old(struct key_folder *folder, const char *name)
{
	const struct ledger_entry *newest = ledger_newest(&folder->ledger, name);

	if (!newest)
		return refuse_unknown_name(folder, "--revoke-old", name);
	if (!newest->in_own_file && key_folder_has(folder, name, ".pem")) {
		say("--revoke-old: %s/%s.pem is not the newest certificate of %s, so the one in use "
		    "might be revoked",
		    folder->dir, name, name);
		hint("a renewal was cut short, or an older file was put back; --renew it, and "
		     "install the new file first");
		return STATUS_FAILED;
	}
	for_each_ledger_entry_of(entry, &folder->ledger, name)
		entry->to_revoke |= entry != newest;
	return STATUS_OK;
}

/* Leaves the file's data NULL if there is none. */
static enum status read_list(char **content, struct span *file, const char *path)
{
	*content = NULL;
	*file = (struct span){ 0 };
	return path_exists(path) ? revocation_file_read(content, file, path) : STATUS_OK;
}

static void note_serial(void *ledger, const struct serial_number *serial)
{
	struct ledger_entry *entry = ledger_find(ledger, serial);

	if (entry)
		entry->revoked = true;
}

enum status note_revoked(struct key_folder *folder)
{
	char path[PATH_MAX], *content;
	struct span file;
	enum status status =
		read_list(&content, &file, key_folder_path(folder, REVOCATION_FILE_NAME, "", path));

	if (!status && !file.data && !folder->has_new_ca)
		say("there is no %s, so nothing counts as revoked so far", path);
	if (file.data && revocations_visit(folder->authority, file, note_serial, &folder->ledger))
		status = fail("%s is not a revocation list from this CA; restore it, or remove it "
			      "and revoke every name again",
			      path);
	free(content);
	return status;
}

static enum status extend_list(struct key_folder *folder, struct revocation_request *request)
{
	char path[PATH_MAX], *earlier, *pem;
	enum status status;
	int error;

	if (read_list(&earlier, &request->earlier,
		      key_folder_path(folder, REVOCATION_FILE_NAME, "", path)))
		return STATUS_FAILED;
	error = revocations_issue(folder->authority, request, &pem);
	if (error)
		status = fail("cannot make %s: %s", path, error_text(error));
	else if (strlen(pem) > REVOCATION_FILE_MAX_BYTES)
		status = fail("%s would be larger than %s, the most that a collector reads; make a "
			      "new CA with another --dir",
			      path, size_text(REVOCATION_FILE_MAX_BYTES).text);
	else
		status = key_file_write(path, true, pem, "");
	free(earlier);
	free(pem);
	return status;
}

static bool is_due(const struct ledger_entry *entry)
{
	return entry->to_revoke && !entry->revoked;
}

enum status revoke_planned(struct key_folder *folder)
{
	const struct ledger *ledger = &folder->ledger;
	struct serial_number *serials = calloc(ledger->entries.count + 1, sizeof(*serials));
	struct revocation_request request = { .serials = serials, .now_s = folder->now_s };
	enum status status;

	if (!serials)
		return fail("out of memory");
	for (size_t i = 0; i < ledger->entries.count; i++)
		if (is_due(ledger_at(ledger, i)))
			serials[request.count++] = ledger_at(ledger, i)->serial;
	if (!request.count && !folder->has_new_ca)
		say("no certificate was left to revoke");
	status = extend_list(folder, &request);
	free(serials);
	for (size_t i = 0; !status && i < ledger->entries.count; i++) {
		struct ledger_entry *entry = ledger_at(ledger, i);

		if (is_due(entry))
			say("revoked %s, issued on %.10s, serial %s", entry->name,
			    date_text(entry->issued_s).text, serial_text(&entry->serial).text);
		entry->revoked |= entry->to_revoke;
	}
	return status;
}
