// SPDX-License-Identifier: MIT
#include "platform/perf/bpf.h"

#include <linux/bpf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/base/result.h"
#include "platform/fs/file.h"

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return result_of(syscall(SYS_bpf, command, attr, sizeof(*attr)));
}

/* Returns a descriptor. The kernel refuses an attr in which any unused byte is not zero. */
static int open_program(uint32_t id)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	return bpf(BPF_PROG_GET_FD_BY_ID, &attr);
}

static void read_program(int fd, struct bpf_program *program)
{
	struct bpf_prog_info info = {
		.nr_jited_ksyms = BPF_MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)program->addresses,
		.nr_jited_func_lens = BPF_MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)program->lengths,
		.nr_prog_tags = BPF_MAX_FUNCTIONS,
		.prog_tags = (uintptr_t)program->tags,
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = (uint32_t)fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) || !info.jited_prog_len || !info.jited_ksyms)
		return;
	memcpy(program->name, info.name, sizeof(program->name));
	program->function_count = MIN(info.nr_jited_ksyms, BPF_MAX_FUNCTIONS);
}

bool bpf_program_next(struct bpf_program *program)
{
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = program->id;
	if (bpf(BPF_PROG_GET_NEXT_ID, &attr))
		return false;
	program->id = attr.next_id;
	program->function_count = 0;
	fd = open_program(program->id);
	if (fd >= 0)
		read_program(fd, program);
	file_close(&fd);
	return true;
}
