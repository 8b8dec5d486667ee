// SPDX-License-Identifier: MIT
/* mem:ADDRESS[/LENGTH][:rwx], on the CPU's debug registers. A kernel symbol may be the address. */
#include <errno.h>

#include "agent/node/plan/pmu.h"
#include "agent/node/pmu/kernel_symbol.h"
#include "platform/process/machine.h"

#define PMU    "breakpoint"
#define PREFIX "mem:"

#define DEFAULT_BYTES 4 /* As in perf. */
#define MAX_BYTES     8

enum access {
	ACCESS_READ = 1,
	ACCESS_WRITE = 2,
	ACCESS_EXECUTE = 4
};

struct watch {
	uint64_t address, bytes;
	uint32_t access;
};

extern const struct pmu_row watchpoint_row;

static bool owns(const char *pmu)
{
	return !strcmp(pmu, PMU);
}

static void explain_absence(void)
{
	hint("it takes a CPU with debug registers, and CONFIG_HAVE_HW_BREAKPOINT=y");
}

static bool machine_is(const char *arch)
{
	struct identity identity;

	machine_names(&identity);
	return starts_with(identity.arch, arch);
}

/* Ends the text at the mark, and returns what followed that, or NULL. */
static const char *cut_at(char *text, char mark)
{
	char *at = strchr(text, mark);

	if (at)
		*at++ = '\0';
	return at;
}

static bool parse_access(const char *letters, uint32_t *access)
{
	*access = (strchr(letters, 'r') ? ACCESS_READ : 0u) |
		  (strchr(letters, 'w') ? ACCESS_WRITE : 0u);
	if (!strcmp(letters, "x"))
		*access = ACCESS_EXECUTE;
	return *access == ACCESS_EXECUTE || (*access && !letters[strspn(letters, "rw")]);
}

static enum status parse(struct plan *plan, const char *name, struct watch *watch)
{
	char place[EVENT_TEXT_SIZE];
	const char *letters, *length;
	uint64_t offset;

	text_copy(place, sizeof(place), name + strlen(PREFIX));
	letters = cut_at(place, ':');
	length = cut_at(place, '/');
	if (!parse_access(letters ? letters : "rw", &watch->access))
		return misuse("%s: got \"%s\", expected r, w, rw or x", name, letters);
	/* x86 wants the size of a word for an instruction, whatever that instruction's is. */
	watch->bytes =
		watch->access == ACCESS_EXECUTE && machine_is("x86_64") ? MAX_BYTES : DEFAULT_BYTES;
	if (length &&
	    (parse_number(length, &watch->bytes) || !watch->bytes || watch->bytes > MAX_BYTES))
		return misuse("%s: got \"%s\", expected a length from 1 to %d", name, length,
			      MAX_BYTES);
	if (!symbol_cut_offset(place, &offset))
		return misuse(
			"got \"%s\", expected mem:ADDRESS[/LENGTH][:rwx], where ADDRESS may be a kernel SYMBOL[+OFFSET]",
			name);
	if (parse_number(place, &watch->address)) {
		enum status status = kernel_symbol_find(plan, place, false, &watch->address);

		if (status)
			return status;
		if (!watch->address)
			return fail(
				"%s: the kernel hides its addresses; run as root, with kernel.kptr_restrict below 2",
				name);
	}
	watch->address += offset;
	return STATUS_OK;
}

static enum status add(struct plan *plan, const struct event_spec *spec)
{
	struct event *event = NULL;
	struct watch watch = { 0 };
	enum status status = parse(plan, spec->name, &watch);

	if (!status)
		status = event_add(plan, &watchpoint_row, PMU, PERF_TYPE_BREAKPOINT, spec->text,
				   &event);
	if (status)
		return status;
	event->attr.bp_type = watch.access;
	event->attr.config1 = watch.address;
	event->attr.config2 = watch.bytes;
	return event_configure(plan, event, spec);
}

static bool add_named(struct plan *plan, const struct event_spec *spec, enum status *status)
{
	if (!starts_with(spec->name, PREFIX))
		return false;
	*status = add(plan, spec);
	return true;
}

static enum status complete(struct plan *plan, struct event *event, const struct event_spec *spec)
{
	(void)plan;
	if (event->attr.bp_type)
		return STATUS_OK;
	return misuse("-e %s: name the address to watch, as in mem:jiffies:w", spec->text);
}

static void offer_names(struct nearest *nearest)
{
	nearest_offer(nearest, "mem:ADDRESS[/LENGTH][:rwx]");
}

static bool explain(const struct event *event, enum open_step step, int error)
{
	bool is_arm = machine_is("arm");

	if (step != STEP_OPEN || error == -EACCES || error == -EMFILE ||
	    (error == -EPERM && !is_arm))
		return false;
	if (error == -ENOSPC) {
		say("%s: no debug register is free; most CPUs have four, which debuggers use too",
		    event->name);
		return true;
	}
	say("%s: the kernel refused the watchpoint: %s", event->name, error_text(error));
	if (error == -ENODEV || error == -ENOENT)
		hint("this CPU has no debug registers that the kernel may use");
	else if (is_arm)
		hint("32-bit ARM watches only user addresses, only of a command or -p, and before ARMv7.1 only :rw or :x; a kprobe has no such limits");
	else if (event->attr.bp_type == ACCESS_READ && machine_is("x86_64"))
		hint("x86 cannot watch reads alone; use :rw");
	else
		hint("the length must be 1, 2, 4 or 8 and divide the address; a kernel address takes root, and no :u");
	return true;
}

const struct pmu_row watchpoint_row = {
	.name = PMU,
	.example = "mem:0x1000",
	.owns = owns,
	.explain_absence = explain_absence,
	.add_named = add_named,
	.offer_names = offer_names,
	.complete = complete,
	.explain = explain,
};
