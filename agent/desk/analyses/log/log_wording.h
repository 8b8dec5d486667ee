/* SPDX-License-Identifier: MIT */
/* What single lines of the kernel's log mean, in the words of any of our kernels and machines. */
#ifndef AUXTAP_AGENT_DESK_ANALYSES_LOG_LOG_WORDING_H
#define AUXTAP_AGENT_DESK_ANALYSES_LOG_LOG_WORDING_H

#include "agent/desk/analyses/findings.h"
#include "proto/format/log_line.h"

#define LOG_FUNCTION_SIZE 96

extern const struct finding_kind crash_finding, oom_kill_finding, lockup_finding, hung_task_finding,
	warning_finding, log_error_finding, log_throttling_finding;

/* The first line of an incident. */
struct opener {
	const char *pattern; /* A glob. */
	const struct finding_kind *kind;
	bool has_trace;	       /* Lines with the task, the registers and the callers follow. */
	bool may_die;	       /* An oops line may follow, which is then the same incident. */
	bool may_continue;     /* It opens an incident only if it is no part of the current one. */
	const char *line_mark; /* If it is set, the error lines that contain it are its own. */
};

struct log_task {
	char name[TASK_NAME_SIZE]; /* Or empty. */
	uint32_t pid, cpu;	   /* The CPU is UINT32_MAX if it is not known. */
};

/* Returns NULL for a line that tells of nothing wrong. */
const struct opener *log_opener_of(const struct log_line *line);

/* Whether it has the kernel's count of its oopses: "Oops: 0002 [#1] SMP". */
bool log_is_oops_line(const char *line);
/* Whether an error line is of a form that the kernel prints within a trace. */
bool log_is_detail(const struct log_line *line);
bool log_is_end(const char *line);

/* Each returns false or NULL, and writes nothing, unless the line has such a thing. */
bool log_task_in(const char *line, struct log_task *task);
/* The function that the program counter was in. */
bool log_stopped_function_in(const char *line, char function[LOG_FUNCTION_SIZE]);
/* A function of a call trace, unless it is a guess, or only does the sleeping or the reporting. */
bool log_caller_in(const char *line, char function[LOG_FUNCTION_SIZE]);
const char *log_cause_in(const char *line);

#endif
