// SPDX-License-Identifier: MIT
#include "agent/desk/collector/base/machines.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "platform/base/clock.h"

#define REMEMBERED_NS (7 * NS_PER_DAY) /* As long as the alert for a silent agent lasts. */

bool machine_is_named(const struct wire_machine *said)
{
	return said->id || said->boot[0];
}

/* A machine gets its id in the course of its first boot, and a container may lack either id. */
bool machine_is_same(const struct wire_machine *a, const struct wire_machine *b)
{
	bool have_ids = a->id && b->id, have_boots = a->boot[0] && b->boot[0];

	return (have_ids || have_boots) && (!have_ids || a->id == b->id) &&
	       (!have_boots || !strcmp(a->boot, b->boot));
}

bool machine_is_expected(const struct machine *machine)
{
	return (machine->armed || machine->unfinished) && !machine->has_successor;
}

static void make_plain(char *text)
{
	for (; *text; text++)
		if (!isalnum((unsigned char)*text) && !strchr("-._", *text))
			*text = '?';
}

struct machine_label machine_label_of(const struct wire_machine *said, const char *address)
{
	struct machine_label label = { .said = *said };

	make_plain(label.said.boot);
	make_plain(label.said.host);
	text_copy(label.address.text, sizeof(label.address.text), address);
	return label;
}

struct short_text machine_id_text(const struct wire_machine *said)
{
	struct short_text out = { "unknown" };

	if (said->id)
		snprintf(out.text, sizeof(out.text), "%016" PRIx64, said->id);
	return out;
}

struct machine_text machine_text(const struct machine_label *label)
{
	const struct wire_machine *said = &label->said;
	struct machine_text out;

	snprintf(out.text, sizeof(out.text), "%s at %s (machine %s, boot %s)", said->host,
		 label->address.text, machine_id_text(said).text,
		 said->boot[0] ? said->boot : "unknown");
	return out;
}

static bool counts(const struct machine *machine)
{
	return machine->connections || machine_is_expected(machine);
}

static struct machine *find(const struct machines *machines, const struct wire_machine *said)
{
	struct machine *machine = machines->newest;

	while (machine && !machine_is_same(&machine->label.said, said))
		machine = machine->older;
	return machine;
}

static void forget(struct machine **at)
{
	struct machine *machine = *at;

	*at = machine->older;
	free(machine);
}

/* Clones have the same id, so the host name and the address say which of them has come back. */
static int likeness(const struct machine_label *a, const struct machine_label *b)
{
	return 4 * (a->said.id == b->said.id) + 2 * !strcmp(a->said.host, b->said.host) +
	       !strcmp(a->address.text, b->address.text);
}

/* Of those not heard since the newcomer came, the most like it, and of those the last heard. */
static struct machine *likeliest_predecessor(const struct machines *machines,
					     const struct machine *newcomer)
{
	struct machine *best = NULL;
	int best_likeness = -1;

	for (struct machine *each = newcomer->older; each; each = each->older) {
		int alike;

		if (each->has_successor || each->alive_ns > newcomer->first_ns ||
		    (machines->is_shared && each->label.said.id != newcomer->label.said.id))
			continue;
		alike = likeness(&each->label, &newcomer->label);
		if (!best || alike > best_likeness ||
		    (alike == best_likeness && each->alive_ns > best->alive_ns)) {
			best = each;
			best_likeness = alike;
		}
	}
	return best;
}

/* One that still has a connection may yet be heard, so its successor waits until that has ended. */
static void find_predecessor(const struct machines *machines, struct machine *newcomer)
{
	struct machine *earlier = likeliest_predecessor(machines, newcomer);

	if (!earlier || earlier->connections)
		return;
	earlier->has_successor = newcomer->has_predecessor = true;
	earlier->is_hidden = !machines->is_shared;
	if (!machines->is_shared)
		return;
	newcomer->first_wall_ns = earlier->first_wall_ns;
	newcomer->is_reported |= earlier->is_reported;
}

static bool two_were_alive_at_once(const struct machines *machines)
{
	/* When the last one looked at came. The list runs from the newest to the oldest. */
	uint64_t came_ns = UINT64_MAX;

	for (const struct machine *each = machines->newest; each; each = each->older) {
		if (!counts(each))
			continue;
		if (each->alive_ns > came_ns)
			return true;
		came_ns = each->first_ns;
	}
	return false;
}

/* Call it after each change. The name stays shared while one of its machines is missing. */
static void settle(struct machines *machines)
{
	size_t connected = 0, missing = 0;

	machines->is_shared |= two_were_alive_at_once(machines);
	for (struct machine *each = machines->newest; each; each = each->older)
		if (!each->has_predecessor)
			find_predecessor(machines, each);
	for (const struct machine *each = machines->newest; each; each = each->older) {
		connected += each->connections > 0;
		missing += !each->connections && machine_is_expected(each);
	}
	if (connected <= 1 && !missing)
		machines->is_shared = false;
}

static void forget_long_gone(struct machines *machines)
{
	uint64_t now_ns = clock_steady_ns();

	for (struct machine **at = &machines->newest; *at;) {
		if ((*at)->connections || now_ns < (*at)->alive_ns + REMEMBERED_NS) {
			at = &(*at)->older;
		} else {
			forget(at);
			settle(machines);
		}
	}
}

/* If need be, it forgets the oldest that has ended, or else the oldest that is missing. */
static bool make_room(struct machines *machines)
{
	struct machine **ended = NULL, **missing = NULL;
	size_t count = 0;

	for (struct machine **at = &machines->newest; *at; at = &(*at)->older, count++) {
		if (!counts(*at))
			ended = at;
		else if (!(*at)->connections)
			missing = at;
	}
	if (count < MAX_MACHINES)
		return true;
	if (ended || missing)
		forget(ended ? ended : missing);
	return ended || missing;
}

static struct machine *add(struct machines *machines)
{
	struct machine *machine = make_room(machines) ? calloc(1, sizeof(*machine)) : NULL;

	if (!machine)
		return NULL;
	machine->first_ns = machine->alive_ns = clock_steady_ns();
	machine->first_wall_ns = machine->contact_wall_ns = clock_wall_ns();
	machine->older = machines->newest;
	machines->newest = machine;
	return machine;
}

struct machine *machines_join(struct machines *machines, const struct machine_label *label,
			      bool standby)
{
	struct machine *machine;

	lock_take(&machines->lock);
	forget_long_gone(machines);
	machine = find(machines, &label->said);
	machine = machine ? machine : add(machines);
	if (machine) {
		uint64_t id = machine->label.said.id;

		machine->label = *label;
		machine->label.said.id = id ? id : label->said.id;
		machine->connections++;
		machine->standbys += standby;
		machine->armed |= standby;
		machine->has_successor = machine->is_hidden = false;
		settle(machines);
	}
	lock_give(&machines->lock);
	return machine;
}

/*
 * Returns one that came while this machine was alive, and that it has only now been heard after.
 * One that is not reported yet goes first.
 */
static struct machine *newly_outlived(const struct machines *machines,
				      const struct machine *machine, uint64_t alive_ns)
{
	struct machine *found = NULL;

	for (struct machine *each = machines->newest; each != machine; each = each->older)
		if (machine->alive_ns <= each->first_ns && each->first_ns < alive_ns &&
		    (!found || found->is_reported))
			found = each;
	return found;
}

bool machines_hear(struct machines *machines, struct machine *machine, uint64_t alive_ns,
		   struct machine_label *other)
{
	struct machine *twin;
	bool is_news = false;

	lock_take(&machines->lock);
	twin = newly_outlived(machines, machine, alive_ns);
	machine->alive_ns = MAX(machine->alive_ns, alive_ns);
	machine->contact_wall_ns = clock_wall_ns();
	if (twin) {
		settle(machines);
		is_news = !machine->is_reported || !twin->is_reported;
		machine->is_reported = twin->is_reported = true;
		*other = twin->label;
	}
	lock_give(&machines->lock);
	return is_news;
}

bool machines_leave(struct machines *machines, struct machine *machine, bool standby, bool disarmed)
{
	bool is_missing;

	lock_take(&machines->lock);
	machine->connections--;
	machine->standbys -= standby;
	if (disarmed)
		machine->armed = machine->standbys;
	settle(machines);
	is_missing = machines->is_shared && !machine->connections && machine_is_expected(machine);
	lock_give(&machines->lock);
	return is_missing;
}

size_t machines_count(struct machines *machines)
{
	size_t count = 0;

	lock_take(&machines->lock);
	forget_long_gone(machines);
	for (const struct machine *each = machines->newest; each; each = each->older)
		count += counts(each);
	count = machines->is_shared ? count : MIN(count, 1);
	lock_give(&machines->lock);
	return count;
}

bool machines_share_with(struct machines *machines, const struct wire_machine *said)
{
	const struct machine *machine;
	bool shares;

	lock_take(&machines->lock);
	machine = machines->is_shared ? find(machines, said) : NULL;
	shares = machine && counts(machine);
	lock_give(&machines->lock);
	return shares;
}

void machines_visit(struct machines *machines,
		    void (*visit)(void *context, const struct machine *machine), void *context)
{
	lock_take(&machines->lock);
	for (const struct machine *each = machines->newest; each; each = each->older)
		if (!each->is_hidden)
			visit(context, each);
	lock_give(&machines->lock);
}

void machines_free(struct machines *machines)
{
	while (machines->newest)
		forget(&machines->newest);
}
