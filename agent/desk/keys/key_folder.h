/* SPDX-License-Identifier: MIT */
/*
 * keygen's folder: the CA, its ledger, and a file for each name.
 *
 * A certificate is in the ledger on disk before it is made, so a crash can leave an entry without
 * a certificate, but never the reverse. Each file is replaced whole, under the folder's lock.
 */
#ifndef AUXTAP_AGENT_DESK_KEYS_KEY_FOLDER_H
#define AUXTAP_AGENT_DESK_KEYS_KEY_FOLDER_H

#include "agent/desk/keys/ledger.h"
#include "platform/fs/file.h"

#define REVOCATION_FILE_NAME "ca.crl"
#define LEDGER_FILE_NAME     "ledger.txt"

/* Certificates are valid from this long ago, for a peer whose clock is behind or on local time. */
#define BACKDATING_S DAY_S

/* keygen's serial numbers are this byte, which keeps them positive, and then random ones. */
#define OWN_SERIAL_START 1
#define OWN_SERIAL_BYTES 16

struct key_folder {
	const char *dir;
	uint64_t now_s;
	int lock;
	bool has_new_ca;
	struct authority *authority;
	struct ledger ledger;
	char *stored; /* The ledger's file as it was read, or NULL. */
	size_t stored_bytes, stored_count;
};

/* Borrows dir. Close the folder even if this fails. */
enum status key_folder_begin(struct key_folder *folder, const char *dir);
/* Waits until no other keygen is changing the folder, which must exist. */
enum status key_folder_lock(struct key_folder *folder);
/*
 * Reads the CA and the ledger, and completes that, in memory, from the files in the folder. The
 * CA's key is read only if the folder is locked.
 */
enum status key_folder_load(struct key_folder *folder);
void key_folder_close(struct key_folder *folder);

/* The path of DIR/NAME with an ending such as ".pem". It is empty if that is too long. */
const char *key_folder_path(const struct key_folder *folder, const char *name, const char *ending,
			    char path[PATH_MAX]);
bool key_folder_has(const struct key_folder *folder, const char *name, const char *ending);

/*
 * Enters the certificates of a file in the ledger. *first is the entry of its first one, or NULL
 * if that is not from this CA. Returns 0, -EBADMSG if one is unreadable, or the error in reading
 * the file.
 */
int key_folder_enter_file(struct key_folder *folder, const char *file_name,
			  struct ledger_entry **first);
/* Says that the ledger lacks the name that option gave, and which one may be meant. */
enum status refuse_unknown_name(const struct key_folder *folder, const char *option,
				const char *name);
/* Puts the ledger's first count entries on disk. */
enum status key_folder_save_ledger(struct key_folder *folder, size_t count);
/* Writes the two texts as one file. One that it replaces passes on its owner and its mode. */
enum status key_file_write(const char *path, bool replace, const char *first, const char *second);

#endif
