// SPDX-License-Identifier: MIT
#include "agent/desk/analyses/findings.h"

#include "agent/desk/decode/pci_names.h"

struct finding_list *findings_of(const struct findings *findings, const struct finding_kind *kind)
{
	for_each_finding_list(list, findings)
		if (list->kind == kind)
			return list;
	return NULL;
}

struct finding *findings_add(struct findings *findings, const struct finding_kind *kind)
{
	struct finding_list *list = findings_of(findings, kind);

	return list && list->count++ < FINDINGS_PER_KIND ? &list->kept[list->count - 1] : NULL;
}

void finding_place(struct finding *finding, uint16_t requester, uint64_t entry, uint64_t ticks)
{
	text_copy(finding->device, sizeof(finding->device), pci_id_text(requester).text);
	finding->has_entry = true;
	finding->entry = entry;
	finding->ticks = ticks;
}
