// SPDX-License-Identifier: MIT
#include "agent/desk/keys/issuing.h"

#include <stdio.h>

#include "agent/base/agent_name.h"
#include "platform/base/random.h"
#include "platform/net/socket.h"

#define MAX_HOST_LENGTH 250 /* With ".pem", it must fit in a file's name. */
#define HOST_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"
#define USUAL_LIFE_S	(3653 * DAY_S)
#define CA_LIFE_S	(2 * USUAL_LIFE_S)

static bool host_valid(const char *host)
{
	size_t length = strspn(host, HOST_CHARACTERS);
	uint8_t ip[IP_MAX_BYTES];

	return ip_parse(host, ip) ||
	       (length && length <= MAX_HOST_LENGTH && !host[length] && !strchr(".-", host[0]));
}

/* Cuts hosts up in place. Returns whether they are valid. */
static bool take_hosts(struct certificate_request *request, char *hosts)
{
	for (const char *host; (host = strsep(&hosts, ","));) {
		if (!host_valid(host) || request->host_count == CERTIFICATE_MAX_HOSTS)
			return false;
		request->hosts[request->host_count++] = host;
	}
	return true;
}

bool hosts_valid(const char *hosts)
{
	struct certificate_request request = { 0 };
	char copy[CERTIFICATE_NAMES_SIZE];

	return text_copy(copy, sizeof(copy), hosts) && take_hosts(&request, copy);
}

static void join_names(char names[CERTIFICATE_NAMES_SIZE], const struct ledger_entry *entry)
{
	snprintf(names, CERTIFICATE_NAMES_SIZE, "%s%s%s", entry->name, *entry->aliases ? "," : "",
		 entry->aliases);
}

static struct serial_number new_serial(void)
{
	struct serial_number serial = { OWN_SERIAL_BYTES, { OWN_SERIAL_START } };

	random_fill(serial.data + 1, OWN_SERIAL_BYTES - 1);
	return serial;
}

/* With a key_path, the key goes there instead of after the certificate. */
static enum status issue(const struct key_folder *folder, struct certificate_request *request,
			 const char *path, const char *key_path)
{
	struct issued_certificate issued;
	enum status status = STATUS_OK;

	request->from_s = folder->now_s - MIN(folder->now_s, BACKDATING_S);
	if (certificate_issue(folder->authority, request, &issued))
		status = fail("cannot make %s: the TLS library failed", path);
	if (!status && key_path)
		status = key_file_write(key_path, false, issued.key_pem, "");
	if (!status)
		status = key_file_write(path, true, issued.pem, key_path ? "" : issued.key_pem);
	explicit_bzero(&issued, sizeof(issued));
	return status;
}

enum status issue_ca(struct key_folder *folder, const struct issuing_terms *terms)
{
	char path[PATH_MAX], key_path[PATH_MAX], name[sizeof("auxtap CA 01234567")];
	struct certificate_request request = {
		.role = CERTIFICATE_CA,
		.name = name,
		.serial = new_serial(),
		.until_s = folder->now_s + MAX(CA_LIFE_S, terms->days * DAY_S),
	};
	unsigned int tag;

	/* Two CAs of one name would make a foreign certificate look like a forged one. */
	random_fill(&tag, sizeof(tag));
	snprintf(name, sizeof(name), "auxtap CA %08x", tag);
	folder->has_new_ca = true;
	return issue(folder, &request, key_folder_path(folder, "ca", ".pem", path),
		     key_folder_path(folder, "ca", ".key", key_path));
}

static enum status plan(struct key_folder *folder, enum certificate_role role, const char *names,
			uint64_t usual_life_s, const struct issuing_terms *terms)
{
	uint64_t life_s = terms->days ? terms->days * DAY_S : usual_life_s;
	uint64_t ca_until_s = authority_until_s(folder->authority);
	const struct ledger_entry entry = { .serial = new_serial(),
					    .role = role,
					    .from_request = terms->public_key.bytes > 0,
					    .issued_s = folder->now_s,
					    .until_s = MIN(folder->now_s + life_s, ca_until_s),
					    .in_own_file = true };
	struct ledger_entry *added;

	if (ca_until_s <= folder->now_s)
		return fail(
			"the CA in %s expired on %.10s; check the clock, or make a new one with "
			"another --dir",
			folder->dir, date_text(ca_until_s).text);
	added = ledger_add(&folder->ledger, &entry, names);
	if (!added)
		return fail("out of memory");
	/* It must count as the newest, even within one second or after the clock was set back. */
	for_each_ledger_entry_of(earlier, &folder->ledger, added->name)
		if (earlier != added)
			added->issued_s = MAX(added->issued_s, earlier->issued_s + 1);
	if (folder->now_s + life_s > ca_until_s)
		say("%s will expire early, with its CA, on %.10s", added->name,
		    date_text(ca_until_s).text);
	return STATUS_OK;
}

enum status plan_certificate(struct key_folder *folder, enum certificate_role role,
			     const char *names, const struct issuing_terms *terms)
{
	return plan(folder, role, names, USUAL_LIFE_S, terms);
}

/* A renewal may replace only a certificate of that name. */
static bool may_replace_file(const struct key_folder *folder, const char *name)
{
	for_each_ledger_entry_of(entry, &folder->ledger, name)
		if (entry->in_own_file)
			return true;
	return !key_folder_has(folder, name, ".pem");
}

/* In whole days. */
static uint64_t life_of(const struct ledger_entry *entry)
{
	if (entry->until_s <= entry->issued_s)
		return USUAL_LIFE_S;
	return ROUND_UP(entry->until_s - entry->issued_s, DAY_S);
}

enum status plan_renewal(struct key_folder *folder, const char *name,
			 const struct issuing_terms *terms)
{
	const struct ledger_entry *newest = ledger_newest(&folder->ledger, name);
	char names[CERTIFICATE_NAMES_SIZE];

	if (!newest) {
		refuse_unknown_name(folder, "--renew", name);
		hint("--agent or --collector makes a name's first certificate");
		return STATUS_FAILED;
	}
	join_names(names, newest);
	if (!may_replace_file(folder, name))
		return fail("--renew: %s/%s.pem holds no certificate of %s from this CA; move it "
			    "away first",
			    folder->dir, name, name);
	if (newest->role == CERTIFICATE_AGENT
		    ? !agent_name_valid(name)
		    : newest->role != CERTIFICATE_COLLECTOR || !hosts_valid(names))
		return fail(
			"--renew: another tool made the certificate of %s, with a role or names "
			"that keygen cannot give; move its file away, and use --agent or "
			"--collector",
			name);
	if (newest->from_request && !terms->public_key.bytes) {
		say("--renew: the key of %s was not made here, so its renewal needs --sign CSR",
		    name);
		hint("to have keygen make the key from now on, move its file away and use --%s %s",
		     role_word(newest->role), names);
		return STATUS_FAILED;
	}
	return plan(folder, newest->role, names, life_of(newest), terms);
}

static enum status issue_entry(const struct key_folder *folder, const struct ledger_entry *entry,
			       const struct issuing_terms *terms)
{
	struct certificate_request request = { .role = entry->role,
					       .name = entry->name,
					       .serial = entry->serial,
					       .until_s = entry->until_s,
					       .public_key = terms->public_key };
	char path[PATH_MAX], hosts[CERTIFICATE_NAMES_SIZE];

	join_names(hosts, entry);
	if (entry->role == CERTIFICATE_COLLECTOR)
		take_hosts(&request, hosts);
	return issue(folder, &request, key_folder_path(folder, entry->name, ".pem", path), NULL);
}

enum status issue_planned(struct key_folder *folder, size_t first,
			  const struct issuing_terms *terms)
{
	size_t count = folder->ledger.entries.count;

	if (key_folder_save_ledger(folder, count))
		return STATUS_FAILED;
	for (size_t i = first; i < count; i++)
		if (issue_entry(folder, ledger_at(&folder->ledger, i), terms)) {
			/* One that was never made must not pass for its name's newest. */
			key_folder_save_ledger(folder, i);
			return STATUS_FAILED;
		}
	return STATUS_OK;
}
