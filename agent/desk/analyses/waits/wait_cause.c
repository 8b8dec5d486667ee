// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/waits/wait_cause.h"

#include "proto/base/text.h"

/* The C library's frames for a mutex are among the innermost few. */
#define MUTEX_DEPTH 3

/* Each of these lists the starts of functions' names, without their leading underscores. */
static const char *const tracing[] = { "perf_trace_", "traceiter_", NULL };
static const char *const scheduling[] = {
	"schedule",	"io_schedule",	   "preempt_schedule",
	"cond_resched", "wait_for_common", "wait_for_completion",
	"msleep",	"usleep_range",	   NULL,
};
static const char *const call_entries[] = {
	"x64_sys_",
	"ia32_sys_",
	"ia32_compat_sys_",
	"arm64_sys_",
	"arm64_compat_sys_",
	"se_sys_",
	"do_sys_",
	"sys_",
	NULL,
};
static const char *const call_dispatchers[] = {
	"x64_sys_call",	  "ia32_sys_call",    "do_syscall_64",
	"invoke_syscall", "ret_fast_syscall", NULL,
};
static const char *const call_bodies[] = { "ksys_", "do_", NULL };
static const char *const page_faults[] = { "handle_mm_fault", NULL };
static const char *const io_waits[] = { "io_schedule", NULL };
static const char *const kernel_locks[] = {
	"mutex_lock", "rt_mutex_", "rwsem_down_", "down_read", "down_write", NULL,
};
static const char *const file_locks[] = { "locks_lock_inode_wait", "fcntl_setlk", NULL };
static const char *const file_unlocks[] = { "locks_wake_up_blocks", "locks_unlink_lock_ctx",
					    "locks_delete_lock_ctx", NULL };
static const char *const mutexes[] = {
	"futex_lock_pi", "lll_lock_wait", "GI___lll_lock_wait", "pthread_mutex_lock", NULL,
};
static const char *const dispatchers[] = {
	"handle_irq_event", "handle_softirqs",	  "do_softirq",	 "softirqentry_text_start",
	"call_timer_fn",    "hrtimer_run_queues", "run_hrtimer", NULL,
};

/* Returns the rest of the name after the start that it has, or NULL. */
static const char *after_any(const char *name, const char *const *starts)
{
	if (!name)
		return NULL;
	for (name += strspn(name, "_"); *starts; starts++)
		if (starts_with(name, *starts))
			return name + strlen(*starts);
	return NULL;
}

/* Takes each frame of the kernel, innermost first, with the frame before it as its callee. */
static void look_for_call(char call[KERNEL_NAME_SIZE], const char *name, const char *callee)
{
	/* The outermost entry wins, over helpers such as do_sys_poll(). */
	const char *found = after_any(name, call_entries);

	/* An entry that ends in a jump leaves no frame, but the call's body may tell its name. */
	if (after_any(name, call_dispatchers))
		found = call[0] ? NULL : after_any(callee, call_bodies);
	else if (after_any(name, page_faults))
		found = PAGE_FAULT_CALL;
	if (!found)
		return;
	text_copy(call, KERNEL_NAME_SIZE, found);
	call[strcspn(call, ".")] = '\0';
}

static void take_kernel_frame(struct wait *wait, const char *name)
{
	bool is_lock = after_any(name, kernel_locks);

	if (!wait->function && !is_lock && !after_any(name, tracing) &&
	    !after_any(name, scheduling))
		wait->function = name;
	wait->on_kernel_lock |= is_lock;
	wait->on_io |= after_any(name, io_waits) != NULL;
	wait->on_file_lock |= after_any(name, file_locks) != NULL;
}

static enum wait_reason reason_of(const struct wait *wait, bool on_mutex)
{
	/* A kernel thread may poll or wait for work uninterruptibly, and is then idle. */
	bool is_idle = wait->in_kernel_thread && !wait->on_io && !wait->on_kernel_lock;

	switch (wait->state) {
	case 'D':
		return is_idle ? WAIT_SLEEP : WAIT_UNINTERRUPTIBLE;
	case 'S':
		/* Whatever fcntl() sleeps on is a lock or a lease. */
		if (wait->on_file_lock || !strcmp(wait->call, "flock") ||
		    starts_with(wait->call, "fcntl"))
			return WAIT_FILE_LOCK;
		return on_mutex ? WAIT_MUTEX : WAIT_SLEEP;
	case 'T':
	case 't':
		return WAIT_STOPPED;
	case 'R':
	case 0:
		return WAIT_RUNNABLE;
	default:
		return WAIT_SLEEP;
	}
}

void wait_explain(struct wait *wait, struct stack_walk walk)
{
	char call[KERNEL_NAME_SIZE] = "";
	const char *callee = NULL;
	struct code_place place;
	bool on_mutex = false;
	size_t user_frames = 0;

	while (user_frames < MUTEX_DEPTH && stack_next(&walk, &place)) {
		const char *name = place.function->name;

		on_mutex |= after_any(name, mutexes) != NULL;
		if (!place.function->binary->in_kernel) {
			user_frames++;
			continue;
		}
		take_kernel_frame(wait, name);
		look_for_call(call, name, callee);
		callee = name;
	}
	if (!wait->call[0])
		text_copy(wait->call, sizeof(wait->call), call);
	wait->reason = reason_of(wait, on_mutex);
}

void wait_stack_name(struct wait_stack *stack, struct stack_walk walk)
{
	struct code_place place;

	stack->depth = 0;
	while (stack->depth < WAIT_MAX_FRAMES && stack_next(&walk, &place))
		if (stack->depth || !after_any(place.function->name, tracing))
			stack->frames[stack->depth++] = place.function;
}

const char *interrupt_handler(struct stack_walk walk)
{
	const char *callee = NULL;
	struct code_place place;

	while (stack_next(&walk, &place) && place.function->binary->in_kernel) {
		if (after_any(place.function->name, dispatchers))
			return callee;
		callee = place.function->name;
	}
	return NULL;
}

bool gives_up_file_lock(struct stack_walk walk)
{
	struct code_place place;

	while (stack_next(&walk, &place) && place.function->binary->in_kernel)
		if (after_any(place.function->name, file_unlocks))
			return true;
	return false;
}
