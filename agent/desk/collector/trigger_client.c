// SPDX-License-Identifier: MIT
#include "agent/desk/collector/trigger_client.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/base/json.h"
#include "agent/base/line_reader.h"
#include "platform/fs/folder.h"
#include "platform/net/unix_socket.h"

#define AGENT_WIDTH  15
#define STATUS_WIDTH 14

struct answer {
	const char *agent, *status, *id, *note, *machine; /* The last three may be NULL. */
};

struct tally {
	uint64_t matched, answered, fired, unstored;
};

static enum status check_request(const struct store_request *request)
{
	if (!request->glob[0] || strlen(request->glob) >= STORE_GLOB_SIZE ||
	    strpbrk(request->glob, " \r\n"))
		return misuse(
			"--agent: got \"%s\", expected a name or a glob such as 'rack7-*', with no blank and at most %d bytes",
			request->glob, STORE_GLOB_SIZE - 1);
	if (strlen(request->reason) >= CONTROL_TEXT_SIZE)
		return misuse("--reason: got %zu bytes, expected at most %d",
			      strlen(request->reason), CONTROL_TEXT_SIZE - 1);
	return STATUS_OK;
}

static int connect_to(const char *store)
{
	char path[UNIX_SOCKET_PATH_SIZE];
	struct folder folder;
	int result = folder_open(&folder, store);

	unix_socket_path_in(path, folder.fd, STORE_SOCKET_NAME);
	if (!result)
		result = unix_socket_connect(path);
	folder_close(&folder);
	return result;
}

static enum status send_request(const char *store, const struct store_request *request, int *fd)
{
	char line[STORE_LINE_SIZE];
	int error;

	snprintf(line, sizeof(line), "%s %s %s\n", request->waits ? "wait" : "trigger",
		 request->glob, request->reason);
	control_make_one_line(line);
	*fd = connect_to(store);
	error = *fd < 0 ? *fd : file_write(*fd, line, strlen(line));
	if (!error)
		return STATUS_OK;
	say("cannot reach a collector through %s: %s", store, error_text(error));
	if (error == -EACCES)
		hint("only the user who writes the store may fire; run this as that user, or as root");
	else
		hint("is auxtap collect running on this machine with --dir %s, and of this version?",
		     store);
	return STATUS_FAILED;
}

/* Cuts the next field off a line. Returns NULL for one that is empty or missing. */
static const char *next_field(char **line)
{
	const char *field = strsep(line, "\t");

	return field && field[0] ? field : NULL;
}

static bool read_answer(struct line_reader *reader, struct answer *answer)
{
	char *line = line_reader_next(reader);

	answer->agent = next_field(&line);
	answer->status = next_field(&line);
	answer->id = next_field(&line);
	answer->note = next_field(&line);
	answer->machine = next_field(&line);
	return answer->agent && answer->status;
}

static void write_line(struct writer *out, const struct answer *answer)
{
	write_printable(out, answer->agent, AGENT_WIDTH);
	write_string(out, " ");
	write_printable(out, answer->status, STATUS_WIDTH);
	write_printable(out, answer->id ? answer->id : "", 0);
	write_string(out, answer->id && answer->note ? ", but " : "");
	write_printable(out, answer->note ? answer->note : "", 0);
	write_string(out, answer->machine ? "; on " : "");
	write_printable(out, answer->machine ? answer->machine : "", 0);
	write_string(out, "\n");
	writer_flush(out);
}

static void write_object(struct json *json, const struct answer *answer)
{
	json_begin_object(json, NULL);
	json_string(json, "agent", answer->agent);
	json_string(json, "status", answer->status);
	json_string(json, "id", answer->id);
	json_string(json, "error", answer->note);
	if (answer->machine)
		json_string(json, "machine", answer->machine);
	json_end_object(json);
}

static void show_answers(struct line_reader *reader, struct tally *tally, bool as_json)
{
	struct json json = { .out = standard_output() };
	struct answer answer;

	if (as_json)
		json_begin_array(&json, NULL);
	for (; tally->answered < tally->matched && read_answer(reader, &answer);
	     tally->answered++) {
		tally->fired += answer.id != NULL;
		tally->unstored += answer.id && answer.note;
		if (as_json)
			write_object(&json, &answer);
		else
			write_line(json.out, &answer);
	}
	if (as_json)
		json_end_array(&json);
	writer_flush(json.out);
}

static enum status judge(const struct tally *tally, const char *glob)
{
	if (!tally->matched) {
		say("no flight recorder matches \"%s\"", glob);
		hint("the collector knows those that have connected since it started, by the names in their certificates");
		return STATUS_FAILED;
	}
	if (tally->answered < tally->matched)
		return fail("the collector stopped with %" PRIu64 " of %" PRIu64
			    " unanswered; they may have fired",
			    tally->matched - tally->answered, tally->matched);
	if (tally->fired < tally->matched)
		return fail("%" PRIu64 " of %" PRIu64 " did not fire",
			    tally->matched - tally->fired, tally->matched);
	if (tally->unstored)
		return fail("the store lacks the window of %" PRIu64 " of %" PRIu64,
			    tally->unstored, tally->matched);
	return STATUS_OK;
}

static enum status read_count(struct line_reader *reader, uint64_t *count)
{
	char *line = line_reader_next(reader);
	const char *word = next_field(&line), *rest = next_field(&line);

	if (!word || !rest)
		return fail("the collector stopped before it answered");
	if (strcmp(word, "matched") != 0 || parse_number(rest, count))
		return fail("the collector says: %s", rest);
	return STATUS_OK;
}

enum status trigger_through_store(const char *store, const struct store_request *request,
				  bool as_json)
{
	struct line_reader reader = { .fd = -1 };
	struct tally tally = { 0 };
	enum status status = check_request(request);

	if (!status)
		status = send_request(store, request, &reader.fd);
	if (!status)
		status = read_count(&reader, &tally.matched);
	if (!status)
		show_answers(&reader, &tally, as_json);
	line_reader_close(&reader);
	return status ? status : judge(&tally, request->glob);
}
