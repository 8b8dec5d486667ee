// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "agent/base/agent_name.h"
#include "agent/base/entropy.h"
#include "agent/base/shell_word.h"
#include "agent/cli/options/options.h"
#include "agent/desk/keys/csr_file.h"
#include "agent/desk/keys/issuing.h"
#include "agent/desk/keys/key_listing.h"
#include "agent/desk/keys/revoking.h"
#include "platform/base/clock.h"
#include "platform/fs/folder.h"

#define MAX_NAMES    100000
#define MAX_DAYS     36500
#define EXAMPLE_PORT "7433"

struct keygen {
	const char *dir, *csr_path;
	struct text_list collectors, agents, renewed, revoked, revoked_old;
	struct issuing_terms terms;
	bool list;

	struct key_folder folder;
	size_t first_planned; /* The ledger's entries from here on are those of this run. */
};

extern const struct command keygen_command;

static const struct option options[] = {
	{ "dir", 0, "DIR", "where the CA is, or is to be made, and the new files go", option_text,
	  OPTION_FIELD(keygen, dir) },
	{ "collector", 0, "HOST",
	  "the name or address that agents connect to; aliases after commas", option_list,
	  OPTION_FIELD(keygen, collectors), .max = MAX_NAMES },
	{ "agent", 0, "NAME", "an agent's name, which is also its folder in the store", option_list,
	  OPTION_FIELD(keygen, agents), .max = MAX_NAMES },
	{ "renew", 0, "NAME", "replace DIR/NAME.pem with its next; the old one stays valid",
	  option_list, OPTION_FIELD(keygen, renewed), .max = MAX_NAMES },
	{ "sign", 0, "CSR", "certify the key in a node's own request: PEM, DER or Redfish's JSON",
	  option_text, OPTION_FIELD(keygen, csr_path) },
	{ "days", 0, "N", "how long a certificate lasts (10 years; a renewal as the last one)",
	  option_number, OPTION_FIELD(keygen, terms.days), .min = 1, .max = MAX_DAYS },
	{ "revoke", 0, "NAME",
	  "add all its certificates to DIR/" REVOCATION_FILE_NAME ", for collect --crl",
	  option_list, OPTION_FIELD(keygen, revoked), .max = MAX_NAMES },
	{ "revoke-old", 0, "NAME", "the same, but for its newest, once the node has that",
	  option_list, OPTION_FIELD(keygen, revoked_old), .max = MAX_NAMES },
	{ "list", 0, NULL, "show what is valid, expiring in 30 days, old, expired or revoked",
	  option_flag, OPTION_FIELD(keygen, list) },
	{ 0 },
};

static size_t count_to_issue(const struct keygen *keygen)
{
	return keygen->collectors.count + keygen->agents.count + keygen->renewed.count;
}

static bool revokes(const struct keygen *keygen)
{
	return keygen->revoked.count || keygen->revoked_old.count;
}

/* A collector's first host names its file. */
static int name_length(const char *names)
{
	return (int)strcspn(names, ",");
}

static int compare_names(const void *left, const void *right)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;
	int longer = name_length(a) - name_length(b);

	return longer ? longer : memcmp(a, b, (size_t)name_length(a));
}

static enum status check_names_differ(const struct keygen *keygen)
{
	const struct text_list *lists[] = { &keygen->collectors, &keygen->agents,
					    &keygen->renewed };
	const char **names = calloc(count_to_issue(keygen) + 1, sizeof(*names));
	enum status status = STATUS_OK;
	size_t count = 0;

	if (!names)
		return fail("out of memory");
	names[count++] = "ca";
	for (size_t list = 0; list < ARRAY_SIZE(lists); list++)
		for (size_t i = 0; i < lists[list]->count; i++)
			names[count++] = lists[list]->items[i];
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t i = 1; !status && i < count; i++)
		if (!compare_names(&names[i - 1], &names[i]))
			status = misuse(
				"two certificates would share %s/%.*s.pem; give each its own name",
				keygen->dir, name_length(names[i]), names[i]);
	free(names);
	return status;
}

static bool names_ca(const struct text_list *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->items[i], "ca"))
			return true;
	return false;
}

static enum status check_options(const struct keygen *keygen)
{
	if (!keygen->dir)
		return misuse("keygen needs --dir DIR; auxtap keygen --help has an example");
	for (size_t i = 0; i < keygen->collectors.count; i++)
		if (!hosts_valid(keygen->collectors.items[i]))
			return misuse(
				"--collector: got \"%s\", expected a host name or an IP address "
				"with no port, or up to %d of them with commas between",
				keygen->collectors.items[i], CERTIFICATE_MAX_HOSTS);
	for (size_t i = 0; i < keygen->agents.count; i++)
		if (!agent_name_valid(keygen->agents.items[i]))
			return misuse("--agent: got \"%s\", expected " AGENT_NAME_RULE,
				      keygen->agents.items[i]);
	if (names_ca(&keygen->renewed) || names_ca(&keygen->revoked) ||
	    names_ca(&keygen->revoked_old))
		return misuse(
			"a CA cannot revoke or renew itself; make a new one with another --dir");
	if (keygen->csr_path && count_to_issue(keygen) != 1)
		return misuse(
			"--sign needs exactly one --agent NAME, --collector HOST or --renew NAME, "
			"since the names in a request are ignored");
	if (keygen->terms.days && !count_to_issue(keygen))
		return misuse("--days needs an --agent, a --collector or a --renew");
	return check_names_differ(keygen);
}

static enum status check_files_free(const struct keygen *keygen, const struct text_list *list)
{
	char path[PATH_MAX];

	for (size_t i = 0; i < list->count; i++) {
		const char *names = list->items[i];

		if (!path_format(path, "%s/%.*s.pem", keygen->dir, name_length(names), names) &&
		    path_exists(path))
			return fail("%s exists; --renew %.*s replaces it", path, name_length(names),
				    names);
	}
	return STATUS_OK;
}

/* Locks the folder and reads it. Only a run that names no earlier certificate may start one. */
static enum status open_folder(struct keygen *keygen)
{
	struct key_folder *folder = &keygen->folder;
	bool may_start = !revokes(keygen) && !keygen->renewed.count;
	int error = may_start ? folder_make(keygen->dir) : 0;

	if (error)
		return fail("cannot make %s: %s", keygen->dir, error_text(error));
	if (!may_start && !key_folder_has(folder, "ca", ".pem"))
		return fail("there is no %s/ca.pem; --dir names the folder that has the CA",
			    keygen->dir);
	if (key_folder_lock(folder) || check_files_free(keygen, &keygen->collectors) ||
	    check_files_free(keygen, &keygen->agents))
		return STATUS_FAILED;
	if (!key_folder_has(folder, "ca", ".pem") && !key_folder_has(folder, "ca", ".key")) {
		if (issue_ca(folder, &keygen->terms))
			return STATUS_FAILED;
	} else if (!count_to_issue(keygen) && !revokes(keygen)) {
		return misuse(
			"%s has its CA; name a --collector or an --agent, or ask for a --list",
			keygen->dir);
	}
	return key_folder_load(folder);
}

/* In this order, --revoke spares what the run issues, and --revoke-old counts it as the newest. */
static enum status plan(struct keygen *keygen)
{
	struct key_folder *folder = &keygen->folder;
	const struct issuing_terms *terms = &keygen->terms;
	enum status status = revokes(keygen) || keygen->list ? note_revoked(folder) : STATUS_OK;

	for (size_t i = 0; !status && i < keygen->revoked.count; i++)
		status = plan_revoking_all(folder, keygen->revoked.items[i]);
	keygen->first_planned = folder->ledger.entries.count;
	for (size_t i = 0; !status && i < keygen->collectors.count; i++)
		status = plan_certificate(folder, CERTIFICATE_COLLECTOR,
					  keygen->collectors.items[i], terms);
	for (size_t i = 0; !status && i < keygen->agents.count; i++)
		status =
			plan_certificate(folder, CERTIFICATE_AGENT, keygen->agents.items[i], terms);
	for (size_t i = 0; !status && i < keygen->renewed.count; i++)
		status = plan_renewal(folder, keygen->renewed.items[i], terms);
	for (size_t i = 0; !status && i < keygen->revoked_old.count; i++)
		status = plan_revoking_old(folder, keygen->revoked_old.items[i]);
	return status;
}

static void remind_of_earlier(const struct keygen *keygen)
{
	const struct ledger *ledger = &keygen->folder.ledger;

	for (size_t i = keygen->first_planned; i < ledger->entries.count; i++) {
		const struct ledger_entry *issued = ledger_at(ledger, i);
		const struct ledger_entry *earlier = ledger_before(ledger, issued->name, issued);

		if (issued->role == CERTIFICATE_AGENT && earlier && !earlier->to_revoke)
			say("this revokes no earlier certificate of %s; once the node has the new file, "
			    "--revoke-old %s does, and makes its agent change over",
			    issued->name, issued->name);
	}
}

/* Agents read no revocation list, and nobody should believe that they do. */
static void remind_of_collectors(const struct keygen *keygen)
{
	const struct ledger *ledger = &keygen->folder.ledger;

	hint("give " REVOCATION_FILE_NAME " to each collector as its --crl, and send that SIGHUP");
	for (size_t i = 0; i < ledger->entries.count; i++)
		if (ledger_at(ledger, i)->to_revoke &&
		    ledger_at(ledger, i)->role == CERTIFICATE_COLLECTOR) {
			say("agents read no revocation list, so they trust a collector's revoked "
			    "certificate until it expires; if its key was stolen, make a new CA");
			return;
		}
}

/* Writes " OPTION DIR/NAME.pem" so that a shell reads it back. */
static void write_file_option(struct writer *out, const char *option, const char *dir,
			      const char *name)
{
	char quoted[SHELL_WORD_SIZE];

	write_format(out, " %s ", option);
	write_printable(out, shell_word(dir, quoted), 0);
	write_format(out, "/%s.pem", name);
}

/* The first name of that role among those just issued. */
static const char *example_name(const struct keygen *keygen, enum certificate_role role,
				const char *otherwise)
{
	const struct ledger *ledger = &keygen->folder.ledger;

	for (size_t i = keygen->first_planned; i < ledger->entries.count; i++)
		if (ledger_at(ledger, i)->role == role)
			return ledger_at(ledger, i)->name;
	return otherwise;
}

static void write_next_steps(const struct keygen *keygen)
{
	const char *host = example_name(keygen, CERTIFICATE_COLLECTOR, "HOST");
	const char *agent = example_name(keygen, CERTIFICATE_AGENT, "NAME");
	const char *key = keygen->csr_path ? " --key KEY" : "";
	struct writer *out = standard_output();

	write_string(out,
		     "On the collector:\n  auxtap collect --listen :" EXAMPLE_PORT " --dir store");
	write_file_option(out, "--ca", keygen->dir, "ca");
	write_file_option(out, "--cert", keygen->dir, host);
	write_string(out, keygen->collectors.count ? key : "");
	write_format(out, "\nOn an agent:\n  auxtap record -a -o %stls://%s%s%s:" EXAMPLE_PORT "%s",
		     strchr(host, ':') ? "'" : "", strchr(host, ':') ? "[" : "", host,
		     strchr(host, ':') ? "]" : "", strchr(host, ':') ? "'" : "");
	write_file_option(out, "--ca", keygen->dir, "ca");
	write_file_option(out, "--cert", keygen->dir, agent);
	write_string(out, keygen->agents.count ? key : "");
	write_string(out,
		     "\nEach machine needs ca.pem and its own file. Only keygen needs ca.key.\n");
	if (keygen->csr_path)
		write_string(out, "KEY is the private key that was made with the request.\n");
}

static enum status change_folder(struct keygen *keygen)
{
	struct key_folder *folder = &keygen->folder;
	struct csr_file csr = { 0 };
	enum status status = keygen->csr_path ? csr_file_load(&csr, keygen->csr_path) : STATUS_OK;

	if (status)
		return status;
	keygen->terms.public_key = csr.public_key;
	entropy_await("keygen");
	if (clock_is_unset())
		say("the clock is unset: it reads earlier than this build's date, so what is issued "
		    "now may look expired elsewhere");
	status = open_folder(keygen);
	/* An empty list lets a collector start with --crl, and so revoke later with no restart. */
	if (!status && folder->has_new_ca)
		status = note_revoked(folder) ? STATUS_FAILED : revoke_planned(folder);
	if (!status)
		status = plan(keygen);
	if (!status)
		status = issue_planned(folder, keygen->first_planned, &keygen->terms);
	if (!status && revokes(keygen))
		status = revoke_planned(folder);
	if (status)
		return status;
	if (revokes(keygen))
		remind_of_collectors(keygen);
	if (keygen->renewed.count)
		hint("put it in place of the old file; an agent reads it when it next connects, and a collector on SIGHUP");
	remind_of_earlier(keygen);
	if (!keygen->list &&
	    (folder->has_new_ca || keygen->collectors.count || keygen->agents.count))
		write_next_steps(keygen);
	return STATUS_OK;
}

static enum status run_keygen(int argc, char **argv)
{
	static struct keygen keygen;
	const struct option_table tables[] = { { options, &keygen }, { 0 } };
	struct key_folder *folder = &keygen.folder;
	enum status status = options_parse(&keygen_command, tables, argc, argv, NULL);

	if (!status)
		status = check_options(&keygen);
	if (status)
		return status;
	status = key_folder_begin(folder, keygen.dir);
	if (!status && keygen.list && !count_to_issue(&keygen) && !revokes(&keygen))
		status = key_folder_load(folder) ? STATUS_FAILED : note_revoked(folder);
	else if (!status)
		status = change_folder(&keygen);
	if (!status && keygen.list)
		status = write_key_listing(folder, standard_output());
	key_folder_close(folder);
	return status;
}

const struct command keygen_command = {
	.name = "keygen",
	.summary = "make a CA, and issue, renew and revoke its certificates",
	.usage =
		"--dir DIR [--collector HOST]... [--agent NAME]... [--renew NAME]... [--days N]\n"
		"--dir DIR --sign CSR (--collector HOST | --agent NAME | --renew NAME) [--days N]\n"
		"--dir DIR [--revoke NAME]... [--revoke-old NAME]... [--list]",
	.examples =
		"auxtap keygen --dir keys --collector lab,192.0.2.7 --agent node1 --agent node2\n"
		"auxtap keygen --dir keys --agent bmc7 --sign bmc7.csr --days 365\n"
		"auxtap keygen --dir keys --renew node1\n"
		"auxtap keygen --dir keys --revoke-old node1\n"
		"auxtap keygen --dir keys --revoke node2\n"
		"auxtap keygen --dir keys --list",
	.run = run_keygen,
};
