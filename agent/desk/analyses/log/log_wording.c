// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/log/log_wording.h"

#include "proto/base/text.h"

#define DECIMAL	      10
#define LEVEL_ALERT   1
#define LEVEL_ERROR   3
#define HARDWARE_MARK "[Hardware Error]:"
#define NAME_BYTES    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

const struct finding_kind crash_finding = { "kernel_crash", "Kernel crash", RANK_CRASH };
const struct finding_kind oom_kill_finding = { "oom_kill", "OOM kill", RANK_CRASH };
const struct finding_kind lockup_finding = { "lockup", "Lockup", RANK_CRASH };
const struct finding_kind hung_task_finding = { "hung_task", "Hung task", RANK_CRASH };
const struct finding_kind warning_finding = { "kernel_warning", "Kernel warning", RANK_FAULT };
const struct finding_kind log_error_finding = { "log_error", "Error in the log", RANK_FAULT };
const struct finding_kind log_throttling_finding = { "cpu_throttling", "Throttling", RANK_DELAY };

/* The first that matches counts. Sanitizers print their whole report at error level. */
static const struct opener openers[] = {
	{ "*BUG: soft lockup*", &lockup_finding, .has_trace = true },
	{ "*Watchdog detected hard LOCKUP*", &lockup_finding, .has_trace = true },
	{ "*INFO: rcu_* *detected *stall*", &lockup_finding, .has_trace = true,
	  .line_mark = "rcu" },
	{ "BUG: workqueue lockup*", &lockup_finding, .has_trace = false },
	{ "INFO: task *:* blocked *for more than *", &hung_task_finding, .has_trace = true,
	  .line_mark = "INFO: task " },
	{ "*[Oo]ut of memory*: Killed process *", &oom_kill_finding, .has_trace = false },
	{ "Killed process *", &oom_kill_finding, .has_trace = false },
	{ "BUG: K[ACFM]*: *", &crash_finding, .has_trace = true, .line_mark = "" },
	{ "UBSAN: *", &warning_finding, .has_trace = true, .line_mark = "" },
	{ "BUG: *", &crash_finding, .has_trace = true, .may_die = true },
	{ "[Kk]ernel BUG at *", &crash_finding, .has_trace = true, .may_die = true },
	{ "Unable to handle kernel *", &crash_finding, .has_trace = true, .may_die = true },
	{ "Unhandled *fault*", &crash_finding, .has_trace = true, .may_die = true },
	{ "Kernel panic - *", &crash_finding, .has_trace = true },
	{ "WARNING: *", &warning_finding, .has_trace = true },
	{ "*Hardware error from APEI*", &log_error_finding, .line_mark = HARDWARE_MARK },
	{ "*Hardware Error]: CPU *Machine Check*", &log_error_finding, .line_mark = HARDWARE_MARK },
	{ "*Hardware Error]:*", &log_error_finding, .may_continue = true,
	  .line_mark = HARDWARE_MARK },
	{ "sched: RT throttling activated*", &log_throttling_finding, .has_trace = false },
	{ "*temperature *above threshold*throttled*", &log_throttling_finding, .has_trace = false },
};

static const struct opener oops = { "", &crash_finding, .has_trace = true };
static const struct opener other_error = { "", &log_error_finding, .may_continue = true };

const struct opener *log_opener_of(const struct log_line *line)
{
	static const char *const frames[] = { "*--- cut here ---*", "---[[] end *", "=====*",
					      NULL };
	bool by_kernel = log_is_kernels(line);

	for (size_t i = 0; by_kernel && i < ARRAY_SIZE(openers); i++)
		if (glob_matches(openers[i].pattern, line->text))
			return &openers[i];
	if (by_kernel && log_is_oops_line(line->text))
		return &oops;
	if (line->priority % LOG_LEVELS > LEVEL_ERROR || !line->text[strspn(line->text, " ")] ||
	    any_glob_matches(frames, line->text))
		return NULL;
	return &other_error;
}

bool log_is_oops_line(const char *line)
{
	const char *count = strstr(line, " [#"), *code = count;

	while (code && code > line && strchr("0123456789abcdef", code[-1]))
		code--;
	return code != count && code - line > 2 && starts_with(code - 2, ": ") &&
	       glob_matches(" [[]#[0-9]*]*", count);
}

bool log_is_detail(const struct log_line *line)
{
	static const char *const details[] = {
		" *",	       "\\x09*",	  "\"echo 0 > *", "in_atomic():*",
		"preempt_*:*", "RCU nest depth*", "Preemption *", "[[]<*>]*",
		NULL,
	};

	/* Drivers do not log at these levels, but an oops does. */
	return line->priority <= LEVEL_ALERT || any_glob_matches(details, line->text);
}

bool log_is_end(const char *line)
{
	return starts_with(line, "---[ end ") || starts_with(line, "=====");
}

static uint32_t number_at(const char *text)
{
	uint64_t number;

	return text && !take_number(&text, DECIMAL, &number) ? (uint32_t)MIN(number, UINT32_MAX)
							     : UINT32_MAX;
}

static bool set_task(struct log_task *task, const char *name, const char *end, const char *pid)
{
	if (!name || !end || end <= name || number_at(pid) == UINT32_MAX)
		return false;
	text_copy(task->name, MIN((size_t)(end - name) + 1, sizeof(task->name)), name);
	task->pid = number_at(pid);
	return true;
}

/* "CPU: 1 PID: 77 Comm: my task Not tainted 6.1.0". Newer kernels put "UID: 0" before the PID. */
static bool take_comm_line(const char *line, struct log_task *task)
{
	static const char *const ends[] = { " Kdump: ", " Not tainted", " Tainted: " };
	const char *name = text_after(line, " Comm: "), *end = NULL;

	for (size_t i = 0; name && !end && i < ARRAY_SIZE(ends); i++)
		end = strstr(name, ends[i]);
	if (!set_task(task, name, end, text_after(line, " PID: ")))
		return false;
	task->cpu = number_at(text_after(line, "CPU: "));
	return true;
}

bool log_task_in(const char *line, struct log_task *task)
{
	const char *hung = text_after(line, "INFO: task "),
		   *end = hung ? strstr(hung, " blocked ") : NULL;
	const char *killed = text_after(line, "Killed process "), *name = text_after(killed, " (");

	if (end) {
		/* The name itself may have colons, as "kworker/0:1:17" does. */
		end = memrchr(hung, ':', (size_t)(end - hung));
		return end && set_task(task, hung, end, end + 1);
	}
	if (name) {
		end = strstr(name, ") total-vm");
		return set_task(task, name, end ? end : strrchr(name, ')'), killed);
	}
	return starts_with(line, "CPU: ") && take_comm_line(line, task);
}

/* Turns "name+0x1c/0x40 [module]" into "name [module]". */
static bool take_function(const char *text, char function[LOG_FUNCTION_SIZE])
{
	size_t bytes = text ? strspn(text, NAME_BYTES) : 0;
	const char *module;

	if (!bytes || bytes >= LOG_FUNCTION_SIZE || !starts_with(text + bytes, "+0x"))
		return false;
	text_copy(function, bytes + 1, text);
	module = text + bytes + strcspn(text + bytes, " ");
	if (starts_with(module, " [") && strchr(module, ']'))
		text_copy(function + bytes,
			  MIN(strcspn(module, "]") + 2, LOG_FUNCTION_SIZE - bytes), module);
	return true;
}

bool log_stopped_function_in(const char *line, char function[LOG_FUNCTION_SIZE])
{
	static const char *const labels[] = { "RIP: 0010:", "pc : ", "PC is at " };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (starts_with(line, labels[i]))
			return take_function(line + strlen(labels[i]), function);
	return false;
}

bool log_caller_in(const char *line, char function[LOG_FUNCTION_SIZE])
{
	static const char *const plumbing[] = {
		"*schedule*",	 "*timer_interrupt*", "watchdog_*",  "*hrtimer_*",
		"__switch_to*",	 "*dump_*",	      "show_stack*", "unwind_backtrace*",
		"*kasan_*",	 "*ubsan_*",	      "*asan_*",     "*panic*",
		"print_report*", "__might_*",	      NULL,
	};
	/* ARM prints " callee from caller+0x1c/0x40", and the others " caller+0x1c/0x40". */
	const char *caller = text_after(line, " from ");
	char found[LOG_FUNCTION_SIZE];

	if (line[0] != ' ' || !take_function(caller ? caller : line + 1, found) ||
	    any_glob_matches(plumbing, found))
		return false;
	memcpy(function, found, sizeof(found));
	return true;
}

const char *log_cause_in(const char *line)
{
	const char *holder = text_after(line, " is blocked on ");

	if (holder && starts_with(line, "INFO: task "))
		return holder;
	return text_after(text_after(line, HARDWARE_MARK), "section_type: ");
}
