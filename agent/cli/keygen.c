// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/base/agent_name.h"
#include "agent/base/credentials.h"
#include "agent/base/entropy.h"
#include "agent/base/revocation_file.h"
#include "agent/base/shell_word.h"
#include "agent/base/writer.h"
#include "agent/cli/options/options.h"
#include "platform/base/clock.h"
#include "platform/base/random.h"
#include "platform/fs/folder.h"
#include "platform/net/socket.h"
#include "platform/tls/certificate.h"

#define MAX_NAMES	100000
#define MAX_HOST_LENGTH 250 /* With ".pem", it must fit in a file's name. */
#define HOST_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"
#define EXAMPLE_PORT	"7433"
#define DAY_S		((uint64_t)24 * 60 * 60)
#define LEAF_S		(3653 * DAY_S)
#define CA_S		(2 * LEAF_S)

struct keygen {
	const char *dir;
	struct text_list collectors, agents, revoked;
	struct certificate_request *requests; /* The collectors', then the agents'. */
	size_t count;
	char *ca_pem, *ca_key_pem;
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
	{ "revoke", 0, "NAME",
	  "add the agent's DIR/NAME.pem to DIR/" REVOCATION_FILE_NAME ", for collect --crl",
	  option_list, OPTION_FIELD(keygen, revoked), .max = MAX_NAMES },
	{ 0 },
};

static bool host_valid(const char *host)
{
	size_t length = strspn(host, HOST_CHARACTERS);
	uint8_t ip[IP_MAX_BYTES];

	return ip_parse(host, ip) ||
	       (length && length <= MAX_HOST_LENGTH && !host[length] && !strchr(".-", host[0]));
}

/* The copy of the text lasts as long as the process. */
static enum status plan_collector(struct certificate_request *request, const char *text)
{
	char *rest = strdup(text);

	*request = (struct certificate_request){ .role = CERTIFICATE_COLLECTOR, .name = rest };
	if (!rest)
		return fail("out of memory");
	for (const char *host; (host = strsep(&rest, ","));) {
		if (!host_valid(host) || request->host_count == CERTIFICATE_MAX_HOSTS)
			return misuse(
				"--collector: got \"%s\", expected a host name or an IP address "
				"with no port, or up to %d of them with commas between",
				text, CERTIFICATE_MAX_HOSTS);
		request->hosts[request->host_count++] = host;
	}
	return STATUS_OK;
}

static enum status plan_agent(struct certificate_request *request, const char *name)
{
	*request = (struct certificate_request){ .role = CERTIFICATE_AGENT, .name = name };
	if (!agent_name_valid(name))
		return misuse("--agent: got \"%s\", expected " AGENT_NAME_RULE, name);
	return STATUS_OK;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static enum status check_name_free(const struct keygen *keygen, const char *name,
				   const char *before)
{
	char path[PATH_MAX];

	if (!strcmp(name, "ca") || !strcmp(name, before))
		return misuse("two certificates would share %s/%s.pem; give each its own name",
			      keygen->dir, name);
	if (!path_format(path, "%s/%s.pem", keygen->dir, name) && path_exists(path))
		return fail("%s exists, and keygen replaces nothing; remove it to make a new one",
			    path);
	return STATUS_OK;
}

/* Finds every mistake before the first file is written. */
static enum status plan(struct keygen *keygen)
{
	size_t collectors = keygen->collectors.count;
	enum status status = STATUS_OK;
	const char **names;

	keygen->count = collectors + keygen->agents.count;
	keygen->requests = calloc(keygen->count + 1, sizeof(*keygen->requests));
	names = calloc(keygen->count + 1, sizeof(*names));
	if (!keygen->requests || !names)
		status = fail("out of memory");
	for (size_t i = 0; !status && i < keygen->count; i++) {
		struct certificate_request *request = &keygen->requests[i];

		status = i < collectors ? plan_collector(request, keygen->collectors.items[i])
					: plan_agent(request, keygen->agents.items[i - collectors]);
		names[i] = request->name;
	}
	if (!status)
		qsort(names, keygen->count, sizeof(*names), compare_names);
	for (size_t i = 0; !status && i < keygen->count; i++)
		status = check_name_free(keygen, names[i], i ? names[i - 1] : "");
	free(names);
	return status;
}

static enum status write_pem(const char *path, const char *first, const char *second)
{
	int fd = file_create(path), error = fd < 0 ? fd : file_write(fd, first, strlen(first));

	if (!error)
		error = file_write(fd, second, strlen(second));
	if (!error)
		error = file_sync(fd);
	if (error && fd >= 0)
		path_remove(path);
	file_close(&fd);
	if (error)
		return fail("cannot write %s: %s", path, error_text(error));
	say("wrote %s", path);
	return STATUS_OK;
}

/* With a key_path, the key goes there instead of after the certificate. */
static enum status issue(const struct keygen *keygen, struct certificate_request request,
			 const char *path, const char *key_path)
{
	uint64_t now_s = clock_wall_ns() / NS_PER_S;
	struct issued_certificate issued;
	enum status status;
	int error;

	/* From yesterday, for a peer whose clock is behind or set to local time. */
	request.from_s = now_s - MIN(now_s, DAY_S);
	request.until_s = now_s + (request.role == CERTIFICATE_CA ? CA_S : LEAF_S);
	request.ca_pem = keygen->ca_pem;
	request.ca_key_pem = keygen->ca_key_pem;
	error = certificate_issue(&request, &issued);
	if (error == -EIO || error == -ENOMEM)
		return fail("cannot make %s: %s", path, error_text(error));
	if (error)
		return fail("ca.pem and ca.key in %s are not a certificate and its unencrypted key",
			    keygen->dir);
	status = key_path ? write_pem(key_path, issued.key_pem, "") : STATUS_OK;
	if (!status)
		status = write_pem(path, issued.pem, key_path ? "" : issued.key_pem);
	explicit_bzero(&issued, sizeof(issued));
	return status;
}

static enum status prepare_ca(struct keygen *keygen)
{
	char path[PATH_MAX], key_path[PATH_MAX], name[sizeof("auxtap CA 01234567")];
	struct certificate_request request = { .role = CERTIFICATE_CA, .name = name };
	int error = path_format(path, "%s/ca.pem", keygen->dir);
	enum status status = STATUS_OK;
	unsigned int tag;
	bool is_new;

	if (!error)
		error = path_format(key_path, "%s/ca.key", keygen->dir);
	if (!error && !keygen->revoked.count)
		error = folder_make(keygen->dir);
	if (error)
		return fail("cannot make %s: %s", keygen->dir, error_text(error));
	/* Two CAs of one name would make a foreign certificate look like a forged one. */
	random_fill(&tag, sizeof(tag));
	snprintf(name, sizeof(name), "auxtap CA %08x", tag);
	is_new = !keygen->revoked.count && !path_exists(path) && !path_exists(key_path);
	if (is_new)
		status = issue(keygen, request, path, key_path);
	else if (!keygen->count && !keygen->revoked.count)
		return misuse("%s has its CA; name a --collector or an --agent", keygen->dir);
	if (!status)
		status = pem_load(&keygen->ca_pem, "the CA", path);
	if (!status)
		status = pem_load(&keygen->ca_key_pem, "the CA's key", key_path);
	/* An empty list lets a collector start with --crl, and so revoke later with no restart. */
	if (!status && (is_new || keygen->revoked.count))
		status = revocation_file_extend(keygen->dir, keygen->ca_pem, keygen->ca_key_pem,
						&keygen->revoked);
	return status;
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

static void write_next_steps(const struct keygen *keygen)
{
	const char *host = keygen->collectors.count ? keygen->requests[0].name : "HOST";
	const char *agent = keygen->agents.count ? keygen->agents.items[0] : "NAME";
	struct writer *out = standard_output();

	write_string(out,
		     "On the collector:\n  auxtap collect --listen :" EXAMPLE_PORT " --dir store");
	write_file_option(out, "--ca", keygen->dir, "ca");
	write_file_option(out, "--cert", keygen->dir, host);
	write_format(out, "\nOn an agent:\n  auxtap record -a -o %stls://%s%s%s:" EXAMPLE_PORT "%s",
		     strchr(host, ':') ? "'" : "", strchr(host, ':') ? "[" : "", host,
		     strchr(host, ':') ? "]" : "", strchr(host, ':') ? "'" : "");
	write_file_option(out, "--ca", keygen->dir, "ca");
	write_file_option(out, "--cert", keygen->dir, agent);
	write_string(out,
		     "\nEach machine needs ca.pem and its own file. Only keygen needs ca.key.\n");
}

static enum status issue_all(struct keygen *keygen)
{
	enum status status = prepare_ca(keygen);
	char path[PATH_MAX];

	for (size_t i = 0; !status && i < keygen->count; i++) {
		if (path_format(path, "%s/%s.pem", keygen->dir, keygen->requests[i].name))
			return fail("--dir: the path is too long");
		status = issue(keygen, keygen->requests[i], path, NULL);
	}
	folder_sync(keygen->dir);
	return status;
}

static enum status run_keygen(int argc, char **argv)
{
	static struct keygen keygen;
	const struct option_table tables[] = { { options, &keygen }, { 0 } };
	enum status status = options_parse(&keygen_command, tables, argc, argv, NULL);

	if (!status && !keygen.dir)
		return misuse("keygen needs --dir DIR; auxtap keygen --help has an example");
	if (!status)
		status = plan(&keygen);
	if (!status) {
		entropy_await("keygen");
		status = issue_all(&keygen);
	}
	if (!status && keygen.revoked.count)
		hint("give it to each collector as its --crl, and send that SIGHUP");
	if (!status && (keygen.count || !keygen.revoked.count))
		write_next_steps(&keygen);
	pem_free(keygen.ca_pem);
	pem_free(keygen.ca_key_pem);
	return status;
}

const struct command keygen_command = {
	.name = "keygen",
	.summary = "make a CA, and certificates for collectors and agents",
	.usage = "--dir DIR [--collector HOST]... [--agent NAME]... [--revoke NAME]...",
	.examples =
		"auxtap keygen --dir keys --collector lab,192.0.2.7 --agent node1 --agent node2\n"
		"auxtap keygen --dir keys --agent node3\n"
		"auxtap keygen --dir keys --revoke node2",
	.run = run_keygen,
};
