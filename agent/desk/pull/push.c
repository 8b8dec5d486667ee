// SPDX-License-Identifier: MIT
#include "agent/desk/pull/push.h"

#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/desk/pull/push_coding.h"
#include "platform/base/clock.h"
#include "platform/fs/file.h"
#include "platform/process/subprocess.h"
#include "proto/base/text.h"

#define SCRIPT_CHARS	 1024
#define LEAST_CHARS	 64
#define CHARS_GROWTH	 8  /* A chunk grows by one part in so many. */
#define TRIES_IN_TIMEOUT 16 /* On a slow line, chunks stay small enough for so many tries. */
#define OFFSET_CHARS	 sizeof("16777216")
#define MOST_CHARS	 (SHELL_LOOP_DATA_CHARS - OFFSET_CHARS)
#define ROOM_MARGIN	 (16 * KIB)
#define BASE64_OF_AUXTAP "YXV4dGFw"
#define RAM_FOLDERS	 "$TMPDIR /tmp /dev/shm /run /var/volatile /var/tmp /dev"

/* Echo costs the node as much as reading does. The traps bring it back however the loop ends. */
#define ECHO_OFF "E=$(stty -g)&&trap 'stty $E' EXIT&&trap exit INT TERM&&stty -echo"
#define ECHO_ON	 "[ $E ]&&stty $E;"

static const struct push_machine {
	uint16_t number;
	const char *name, *uname_pattern, *board;
} machines[] = {
	{ EM_X86_64, "x86-64", "x86_64", "x86_64" },
	{ EM_AARCH64, "64-bit ARM", "aarch64", "arm64" },
	{ EM_ARM, "32-bit ARM", "arm*l", "ast2600" },
};

struct upload {
	struct shell_loop *loop;
	const struct push_binary *binary;
	const struct push_check *check;
	const struct push_coding *coding;
	struct span sent; /* The binary, or its gzip. */
	uint8_t *zipped;
	bool node_unzips;
	char folder[LOG_TEXT_CHARS / 2];
};

enum status push_binary_load(struct push_binary *binary, const char *path)
{
	const struct span *content = &binary->content;
	int error = path_map(path, &binary->content);

	binary->path = path;
	if (error)
		return fail("--push: cannot read %s: %s", path, error_text(error));
	if (content->bytes > PUSH_MAX_BYTES)
		return fail("--push: %s has %s, and the limit is %s: push a stripped binary", path,
			    size_text(content->bytes).text, size_text(PUSH_MAX_BYTES).text);
	if (content->bytes >= sizeof(Elf32_Ehdr) && !memcmp(content->data, ELFMAG, SELFMAG))
		for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
			if (load_le16(content->data + offsetof(Elf32_Ehdr, e_machine)) ==
			    machines[i].number)
				binary->machine = &machines[i];
	if (!binary->machine)
		return fail(
			"--push: %s is not an x86-64 or ARM executable: give build/BOARD/auxtap",
			path);
	return STATUS_OK;
}

void push_binary_free(struct push_binary *binary)
{
	path_unmap(&binary->content);
}

PRINTF_LIKE(2) static enum status run(struct upload *upload, const char *format, ...)
{
	char script[SCRIPT_CHARS];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(script, sizeof(script), format, arguments);
	va_end(arguments);
	return shell_loop_run(upload->loop, script);
}

static bool answered(const struct upload *upload, const char *text)
{
	return !strcmp(upload->loop->answer, text);
}

/* A node without uname passes, because the binary is run once after the upload anyway. */
static enum status check_machine(struct upload *upload)
{
	const struct push_binary *binary = upload->binary;
	const char *node = upload->loop->answer;

	if (run(upload, "exec 2>/dev/null;r=$(uname -m)"))
		return STATUS_FAILED;
	if (!*node || glob_matches(binary->machine->uname_pattern, node))
		return STATUS_OK;
	say("%s is for %s, but the node is %s", binary->path, binary->machine->name, node);
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (glob_matches(machines[i].uname_pattern, node))
			hint("make BOARD=%s builds one for it", machines[i].board);
	return STATUS_FAILED;
}

/* A tool counts only if it gives the right answer. */
static enum status probe_tools(struct upload *upload)
{
	const struct span sample = { (const uint8_t *)"x", 1 };

	if (run(upload, "for b in mkdir chmod;do type $b >&2||r=$b;done"))
		return STATUS_FAILED;
	if (!answered(upload, ""))
		return fail("the node has no %s, which --push needs", upload->loop->answer);
	for (upload->check = push_checks; upload->check->tool; upload->check++) {
		if (run(upload, "H(){ set -- $(%s);echo $1;};r=$(printf x|H)", upload->check->tool))
			return STATUS_FAILED;
		if (answered(upload, upload->check->sum(sample).text))
			break;
	}
	if (run(upload, "r=$(echo " BASE64_OF_AUXTAP "|base64 -d)"))
		return STATUS_FAILED;
	upload->coding = answered(upload, "auxtap") ? &push_base64 : &push_escapes;
	if (!upload->check->tool)
		upload->coding = &push_numbers;
	if (run(upload, "for Z in gunzip zcat 'gzip -d' '';do type ${Z%% *} >&2&&break;done;r=$Z"))
		return STATUS_FAILED;
	upload->node_unzips = !answered(upload, "");
	return STATUS_OK;
}

static void compress(struct upload *upload)
{
	struct span content = upload->binary->content;
	char gzip[] = "gzip", best[] = "-9n";
	int bytes = 0;

	upload->zipped = upload->node_unzips ? malloc(content.bytes) : NULL;
	if (upload->zipped)
		bytes = subprocess_filter((char *[]){ gzip, best, NULL }, upload->binary->path,
					  upload->zipped, content.bytes);
	upload->sent = bytes > 0 ? (struct span){ upload->zipped, (size_t)bytes } : content;
}

/*
 * Others may write to /tmp, so the binary goes into a folder that is ours alone. This defines
 * the shell functions that choose_folder() uses:
 *
 *   M   whether a folder is in RAM
 *   O   makes our own folder $D in it, for the binary $A, and checks that we own it
 *   C   whether $A has the right checksum
 *   K   whether the binary is there already, by the file "sum" that an upload writes last
 *   T   whether $D allows execution, and has room
 */
static enum status define_folder_tests(struct upload *upload)
{
	struct span content = upload->binary->content;
	size_t room =
		content.bytes + (upload->sent.data == upload->zipped ? upload->sent.bytes : 0);
	bool summed = upload->check->tool;

	if (run(upload, "M(){ y=;while read -r a e b a;do case $1/ in \"${e%%/}\"/*)y=$b;esac;"
			"done </proc/mounts;case $y in *tmpfs|ramfs|rootfs);;*)false;esac;}\n"
			"O(){ D=$1/auxtap-pull A=$1/auxtap-pull/auxtap;mkdir -m 700 \"$D\";"
			"[ -d \"$D\" ]&&[ -O \"$D\" ]&&[ ! -h \"$D\" ];}"))
		return STATUS_FAILED;
	return run(
		upload,
		"I=%s;C(){ %s%s%s;}\n"
		"K(){ read -r y <\"$D/sum\"&&[ \"$y\" = $I ]&&[ -x \"$A\" ]&&C;}\n"
		"T(){ rm -f \"$A\" \"$A.gz\";echo >\"$D/sum\"&&chmod 700 \"$D/sum\"&&\"$D/sum\"&&"
		"set -- $(df -Pk \"$D\")&&{ [ $# -lt 11 ]||[ ${11} -ge %zu ];};}",
		sum_of_sha256sum(content).text, summed ? "[ \"$(H <\"$A\")\" = " : ":",
		summed ? upload->check->sum(content).text : "", summed ? " ]" : "",
		(size_t)((room + ROOM_MARGIN) / KIB));
}

/* Sets *present if the binary is in the folder already. */
static enum status choose_folder(struct upload *upload, const char *folder, bool *present)
{
	struct shell_loop *loop = upload->loop;

	if (define_folder_tests(upload) ||
	    shell_loop_add(loop, folder ? "M(){ :;};for d in" : "for d in " RAM_FOLDERS) ||
	    (folder && shell_loop_add_word(loop, folder)) ||
	    shell_loop_run(loop, ";do d=$(cd -P -- \"$d\"&&pwd)&&M \"$d\"&&O \"$d\"&&"
				 "{ K&&r=1$D||{ T&&r=0$D;};}&&break;done"))
		return STATUS_FAILED;
	if (answered(upload, "")) {
		say("%s writable, allows execution and has room for %s",
		    folder ? "--push-dir names no folder on the node that is"
			   : "the node has no folder in RAM that is",
		    size_text(upload->binary->content.bytes).text);
		hint("tried: %s; --push-dir names another", folder ? folder : RAM_FOLDERS);
		return STATUS_FAILED;
	}
	*present = loop->answer[0] == '1';
	text_copy(upload->folder, sizeof(upload->folder), loop->answer + 1);
	return STATUS_OK;
}

/* Encodes the bytes from at on, as lines of about so many characters in all. */
static void encode_chunk(const struct upload *upload, size_t at, size_t chars, char *data)
{
	char lines[SHELL_LOOP_MAX_LINES * (MOST_CHARS + 1)], *text = lines;

	for (size_t share; chars >= LEAST_CHARS && at < upload->sent.bytes; chars -= share) {
		struct span rest = { upload->sent.data + at, upload->sent.bytes - at };

		share = MIN(chars, MOST_CHARS);
		if (text != lines)
			*text++ = '\n';
		at += upload->coding->encode(text, share, rest);
		text += strlen(text);
	}
	*text = '\0';
	sprintf(data, "%zu %s", at, lines);
}

/*
 * A chunk starts with the offset of its end, and the node answers with that offset. Tries with the
 * same number may differ in length, so only the answer tells which of them the node has used.
 */
static enum status send_chunks(struct upload *upload)
{
	struct shell_loop *loop = upload->loop;
	size_t chars = MOST_CHARS / 2;
	uint64_t start_ns = clock_steady_ns(), at = 0;

	while (at < upload->sent.bytes) {
		char data[SHELL_LOOP_MAX_LINES * SHELL_LOOP_LINE_CHARS];

		encode_chunk(upload, (size_t)at, chars, data);
		if (shell_loop_try(loop, 'p', upload->check->sum, data))
			return STATUS_FAILED;
		if (loop->attempt == ATTEMPT_DAMAGED)
			chars = MAX(chars - chars / CHARS_GROWTH * 2, LEAST_CHARS);
		if (loop->attempt != ATTEMPT_ANSWERED)
			continue;
		if (parse_number(loop->answer, &at))
			return fail("cannot write to %s on the node: is it full?", upload->folder);
		if (loop->console->round_trip_ns < loop->console->timeout_ns / TRIES_IN_TIMEOUT)
			chars = MIN(chars + chars / CHARS_GROWTH,
				    SHELL_LOOP_MAX_LINES * MOST_CHARS);
		transfer_show("pushing", at, upload->sent.bytes, start_ns);
	}
	return STATUS_OK;
}

static enum status transfer(struct upload *upload)
{
	const char *path = upload->binary->path, *tool = upload->check->tool;
	bool zipped = upload->sent.data == upload->zipped;

	say("pushing %s to %s: %s%s, by %s, checked by %s", path, upload->folder,
	    size_text(upload->sent.bytes).text, zipped ? " after gzip" : "",
	    upload->coding == &push_base64 ? "base64" : "printf", tool ? tool : "the shell");
	if (run(upload,
		"f=$A%s;true >\"$f\";V(){ %s;}\n"
		"W(){ set -- $p;r=$1;shift;U $* >>\"$f\"||r=;};U(){ %s;}\n" ECHO_OFF,
		zipped ? ".gz" : "", tool ? "[ \"$(printf %s \"$n $p\"|H)\" = \"$c\" ]" : "S",
		upload->coding->decode) ||
	    send_chunks(upload) ||
	    run(upload,
		ECHO_ON
		"%sC&&chmod 700 \"$A\"&&r=1&&\"$A\" --version >&2&&echo $I >\"$D/sum\"&&r=2;"
		"rm -f \"$A.gz\"",
		zipped ? "$Z <\"$f\" >\"$A\"&&" : ""))
		return STATUS_FAILED;
	if (answered(upload, ""))
		return fail("the copy in %s is not intact: is the folder full?", upload->folder);
	if (answered(upload, "1"))
		return fail("%s has arrived, but does not run on the node: "
			    "is it static, and built for that CPU?",
			    path);
	return STATUS_OK;
}

enum status push(struct shell_loop *loop, const struct push_binary *binary, const char *folder)
{
	struct upload upload = { .loop = loop, .binary = binary };
	enum status status;
	bool present;

	if (check_machine(&upload) || probe_tools(&upload))
		return STATUS_FAILED;
	compress(&upload);
	status = choose_folder(&upload, folder, &present);
	if (!status && present)
		say("%s is in %s already", binary->path, upload.folder);
	else if (!status)
		status = transfer(&upload);
	free(upload.zipped);
	return status;
}
