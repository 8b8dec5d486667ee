// SPDX-License-Identifier: MIT
#include "agent/desk/base/selection.h"

#include "proto/base/text.h"

bool event_name_matches(const char *glob, const char *name)
{
	const char *colon = strchr(name, ':');

	return glob_matches(glob, name) || (colon && glob_matches(glob, colon + 1));
}

bool selection_has_event(const struct selection *selection, const char *name)
{
	if (!selection_has_events(selection))
		return false;
	for (size_t i = 0; i < selection->events.count; i++)
		if (event_name_matches(selection->events.items[i], name))
			return true;
	return !selection->events.count;
}

static bool touches(struct range range, const struct tlp *tlp)
{
	uint64_t address = tlp_address(tlp);

	return tlp_has_address(tlp) && address <= range.last &&
	       (address >= range.first || range.first - address < tlp_bytes(tlp));
}

bool selection_has_tlp(const struct selection *selection, const struct tlp *tlp, uint64_t entry,
		       uint64_t ticks)
{
	uint16_t id = tlp_requester(tlp);

	if (selection->by_requester && !(tlp->type && selection->requesters[id / 8] >> id % 8 & 1))
		return false;
	if (selection->by_type && !selection->codes[tlp->type ? tlp_code(tlp) : TLP_CODES - 1])
		return false;
	if (selection->address.given && !touches(selection->address, tlp))
		return false;
	return selection_has_tlps(selection) && range_holds(selection->entries, entry) &&
	       range_holds(selection->ticks, ticks);
}
