// SPDX-License-Identifier: MIT
#include "agent/desk/keys/key_folder.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/base/credentials.h"
#include "agent/base/output_file.h"
#include "platform/fs/folder.h"
#include "platform/process/wait.h"

#define LEDGER_MAX_BYTES ((size_t)256 << 20)
#define LOCK_RETRY_NS	 (10 * NS_PER_MS)

struct file_search {
	struct key_folder *folder;
	const char *file_name;
	bool has_key;
	struct serial_number first;
	int error;
};

enum status key_folder_begin(struct key_folder *folder, const char *dir)
{
	*folder =
		(struct key_folder){ .dir = dir, .now_s = clock_wall_ns() / NS_PER_S, .lock = -1 };
	if (strlen(dir) + sizeof("/") + NAME_MAX > PATH_MAX)
		return fail("--dir: the path is too long");
	return STATUS_OK;
}

void key_folder_close(struct key_folder *folder)
{
	ledger_free(&folder->ledger);
	free(folder->stored);
	authority_free(folder->authority);
	file_close(&folder->lock);
}

const char *key_folder_path(const struct key_folder *folder, const char *name, const char *ending,
			    char path[PATH_MAX])
{
	if (path_format(path, "%s/%s%s", folder->dir, name, ending))
		path[0] = '\0';
	return path;
}

bool key_folder_has(const struct key_folder *folder, const char *name, const char *ending)
{
	char path[PATH_MAX];

	return path_exists(key_folder_path(folder, name, ending, path));
}

/*
 * The lock is on a file, and not on the folder, which a collector holds if it is also its store.
 * NFS, too, locks only what is open for writing.
 */
enum status key_folder_lock(struct key_folder *folder)
{
	uint64_t notice_ns = clock_steady_ns() + NS_PER_S;
	char path[PATH_MAX], key_path[PATH_MAX];

	folder->lock = file_create(key_folder_path(folder, ".lock", "", path));
	if (folder->lock >= 0)
		file_copy_access(folder->lock, key_folder_path(folder, "ca", ".key", key_path));
	else if (folder->lock == -EEXIST)
		folder->lock = file_open_for_writing(path);
	if (folder->lock < 0)
		return fail("cannot write %s: %s", path, error_text(folder->lock));
	while (!file_lock(folder->lock)) {
		if (clock_steady_ns() >= notice_ns) {
			say("waiting for another keygen to finish with %s", folder->dir);
			notice_ns = CLOCK_NEVER;
		}
		wait_for(NULL, 0, clock_steady_ns() + LOCK_RETRY_NS);
	}
	folder->now_s = clock_wall_ns() / NS_PER_S;
	return STATUS_OK;
}

static enum status load_authority(struct key_folder *folder)
{
	char path[PATH_MAX], *pem = NULL, *key_pem = NULL;
	enum status status = pem_load(&pem, "the CA", key_folder_path(folder, "ca", ".pem", path));

	if (!status && folder->lock >= 0)
		status = pem_load(&key_pem, "the CA's key",
				  key_folder_path(folder, "ca", ".key", path));
	if (!status && authority_open(&folder->authority, pem, key_pem))
		status = fail(
			"ca.pem and ca.key in %s are not a certificate and its unencrypted key",
			folder->dir);
	pem_free(pem);
	pem_free(key_pem);
	return status;
}

static enum status refuse_full_ledger(const char *path)
{
	return fail("the ledger %s may hold at most %s; remove the lines of expired certificates",
		    path, size_text(LEDGER_MAX_BYTES).text);
}

static enum status load_ledger(struct key_folder *folder)
{
	uint8_t id[AUTHORITY_ID_BYTES];
	char path[PATH_MAX];
	const char *fault;
	size_t line;
	int error;

	authority_id(folder->authority, id);
	folder->ledger = ledger_of(id);
	error = path_load(key_folder_path(folder, LEDGER_FILE_NAME, "", path), LEDGER_MAX_BYTES,
			  &folder->stored, &folder->stored_bytes);
	if (error == -ENOENT)
		return STATUS_OK;
	if (error == -EFBIG)
		return refuse_full_ledger(path);
	if (error)
		return fail("cannot read the ledger %s: %s", path, error_text(error));
	if (!folder->stored_bytes)
		return fail("the ledger %s is empty; restore it, or remove it to start a new one",
			    path);
	fault = ledger_parse(&folder->ledger,
			     (struct span){ (const uint8_t *)folder->stored, folder->stored_bytes },
			     &line);
	folder->stored_count = folder->ledger.entries.count;
	if (!fault)
		return STATUS_OK;
	say("%s:%zu: %s", path, line, fault);
	hint("mend it, or restore it; if you remove a line, keygen knows that certificate only "
	     "while its file is in the folder");
	return STATUS_FAILED;
}

static struct ledger_entry *enter_found(const struct file_search *search,
					const struct found_certificate *found)
{
	bool backdated = found->serial.bytes == OWN_SERIAL_BYTES &&
			 found->serial.data[0] == OWN_SERIAL_START;
	const struct ledger_entry entry = {
		.serial = found->serial,
		.role = found->role,
		.from_request = !search->has_key,
		.issued_s = found->from_s + (backdated ? BACKDATING_S : 0),
		.until_s = found->until_s,
	};

	return ledger_add(&search->folder->ledger, &entry, found->names);
}

static bool is_file_of(const char *file_name, const char *name)
{
	return starts_with(file_name, name) && !strcmp(file_name + strlen(name), ".pem");
}

static void note_certificate(void *context, const struct found_certificate *found)
{
	struct file_search *search = context;
	struct ledger_entry *entry = ledger_find(&search->folder->ledger, &found->serial);

	if (!entry && !authority_signed(search->folder->authority, found))
		return;
	if (!entry)
		entry = enter_found(search, found);
	if (!entry) {
		search->error = -ENOMEM;
	} else if (found->is_first) {
		search->first = found->serial;
		entry->in_own_file |= is_file_of(search->file_name, entry->name);
	}
}

int key_folder_enter_file(struct key_folder *folder, const char *file_name,
			  struct ledger_entry **first)
{
	struct file_search search = { .folder = folder, .file_name = file_name };
	char path[PATH_MAX], *text;
	size_t bytes;

	search.error = path_load_regular(key_folder_path(folder, file_name, "", path),
					 PEM_MAX_BYTES, &text, &bytes);
	if (!search.error) {
		pem_tidy(text, bytes);
		search.has_key = strstr(text, "PRIVATE KEY-----");
		if (!authority_find(folder->authority, text, note_certificate, &search))
			search.error = -EBADMSG;
		pem_free(text);
	}
	*first = ledger_find(&folder->ledger, &search.first);
	return search.error;
}

/* A file may have any name, since people rename those that they replace. */
static void search_file(void *context, const char *path, const char *name)
{
	struct file_status status;
	struct ledger_entry *first;
	int error;

	if (!strcmp(name, "ca.key") || path_status(path, &status) || status.type != FILE_REGULAR ||
	    status.bytes > PEM_MAX_BYTES)
		return;
	error = key_folder_enter_file(context, name, &first);
	if (error == -EBADMSG)
		say("%s holds a certificate that is damaged or of an unknown kind, so the ledger may lack it",
		    path);
	else if (error && strstr(name, ".pem"))
		say("cannot read %s, so the ledger may lack its certificate: %s", path,
		    error_text(error));
}

/* Of two that were issued in one second, the one in NAME.pem has replaced the other. */
static void order_found(struct key_folder *folder)
{
	for (size_t i = folder->stored_count; i < folder->ledger.entries.count; i++) {
		struct ledger_entry *found = ledger_at(&folder->ledger, i);

		if (!found->in_own_file)
			continue;
		for_each_ledger_entry_of(other, &folder->ledger, found->name)
			if (other != found && other->issued_s == found->issued_s) {
				found->issued_s++;
				break;
			}
	}
}

enum status key_folder_load(struct key_folder *folder)
{
	size_t found;
	int error;

	if (load_authority(folder) || load_ledger(folder))
		return STATUS_FAILED;
	error = folder_visit(folder->dir, search_file, folder);
	if (error)
		return fail("cannot list %s: %s", folder->dir, error_text(error));
	order_found(folder);
	found = folder->ledger.entries.count - folder->stored_count;
	if (found || (!folder->stored && !folder->has_new_ca)) {
		say("found %zu certificate%s in %s that no ledger had", found, plural(found),
		    folder->dir);
		hint("one whose file was removed or moved away before now is unknown, and cannot be "
		     "revoked until a copy is put back, under any name");
	}
	return STATUS_OK;
}

/* People give a certificate's file, or what they once gave --collector, or one of its aliases. */
static bool stands_for(const char *word, const struct ledger_entry *entry)
{
	const char *slash = strrchr(word, '/'), *alias = entry->aliases;

	if (is_file_of(slash ? slash + 1 : word, entry->name) ||
	    (starts_with(word, entry->name) && word[strlen(entry->name)] == ','))
		return true;
	while (*alias) {
		size_t length = strcspn(alias, ",");

		if (length == strlen(word) && starts_with(alias, word))
			return true;
		alias += length + (alias[length] == ',');
	}
	return false;
}

enum status refuse_unknown_name(const struct key_folder *folder, const char *option,
				const char *name)
{
	struct nearest nearest = { .word = name };

	for (size_t i = 0; i < folder->ledger.entries.count; i++) {
		const struct ledger_entry *entry = ledger_at(&folder->ledger, i);

		if (stands_for(name, entry))
			return fail("%s: got \"%s\", but that certificate goes by the name %s",
				    option, name, entry->name);
		nearest_offer(&nearest, entry->name);
	}
	say("%s: %s has no certificate from this CA for \"%s\"; --list shows the names", option,
	    folder->dir, name);
	hint_nearest(nearest.best);
	return STATUS_FAILED;
}

static enum status open_to_write(struct output_file *file, const char *path, bool replace)
{
	enum status status = output_file_open(file, path, replace ? OUTPUT_FORCE : 0);

	if (!status && replace)
		file_copy_access(file->writer.fd, path);
	return status;
}

enum status key_file_write(const char *path, bool replace, const char *first, const char *second)
{
	struct output_file file;
	enum status status = open_to_write(&file, path, replace);

	if (!status) {
		write_string(&file.writer, first);
		write_string(&file.writer, second);
		status = output_file_commit(&file);
		explicit_bzero(file.writer.buffer, file.writer.capacity);
	}
	output_file_close(&file);
	if (!status)
		say("wrote %s", path);
	return status;
}

/* What was in the file stays as it is, with any comments and the lines of earlier CAs. */
static void write_ledger(const struct key_folder *folder, size_t count, struct writer *out)
{
	if (!folder->stored) {
		ledger_write_heading(out);
	} else {
		write_bytes(out, folder->stored, folder->stored_bytes);
		write_string(out, folder->stored[folder->stored_bytes - 1] == '\n' ? "" : "\n");
	}
	for (size_t i = folder->stored_count; i < count; i++)
		ledger_write_entry(&folder->ledger, ledger_at(&folder->ledger, i), out);
}

enum status key_folder_save_ledger(struct key_folder *folder, size_t count)
{
	char path[PATH_MAX], key_path[PATH_MAX];
	struct output_file file;
	enum status status =
		open_to_write(&file, key_folder_path(folder, LEDGER_FILE_NAME, "", path), true);
	int error;

	if (!status) {
		/* One run under sudo must not lock the folder's owner out. */
		if (!folder->stored)
			file_copy_access(file.writer.fd,
					 key_folder_path(folder, "ca", ".key", key_path));
		write_ledger(folder, count, &file.writer);
		status = file.writer.position > LEDGER_MAX_BYTES ? refuse_full_ledger(path)
								 : output_file_commit(&file);
	}
	output_file_close(&file);
	/* Committing passes over a failure to sync the name, on which the certificates depend. */
	error = status ? 0 : folder_sync(folder->dir);
	if (error)
		return fail("cannot write to %s: %s", path, error_text(error));
	return status;
}
