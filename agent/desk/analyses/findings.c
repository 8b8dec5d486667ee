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

	if (!list)
		return NULL;
	list->count++;
	if (list->kept_count == FINDINGS_PER_KIND)
		return NULL;
	list->kept[list->kept_count].count = 1;
	return &list->kept[list->kept_count++];
}

/* Returns the finding that this repeats, an empty one, or NULL if all kept ones are worse. */
static struct finding *place_for(struct finding_list *list, const struct occurrence *occurrence)
{
	struct finding *least = list->kept;

	for (struct finding *each = list->kept; each < list->kept + list->kept_count; each++) {
		if (!strncmp(each->key, occurrence->key, sizeof(each->key) - 1))
			return each;
		least = each->lost_ns < least->lost_ns ? each : least;
	}
	if (list->kept_count < FINDINGS_PER_KIND)
		least = &list->kept[list->kept_count++];
	else if (least->lost_ns >= occurrence->lost_ns)
		return NULL;
	*least = (struct finding){ .has_time = true, .first_ns = UINT64_MAX };
	memcpy(least->key, occurrence->key, strnlen(occurrence->key, sizeof(least->key) - 1));
	return least;
}

struct finding *findings_note(struct findings *findings, const struct finding_kind *kind,
			      struct occurrence occurrence)
{
	struct finding_list *list = findings_of(findings, kind);
	struct finding *finding;
	bool is_new;

	if (!list)
		return NULL;
	list->count += 1 + occurrence.repeats;
	finding = place_for(list, &occurrence);
	if (!finding)
		return NULL;
	finding->first_ns = MIN(finding->first_ns, occurrence.time_ns);
	finding->last_ns = MAX(finding->last_ns, MAX(occurrence.time_ns, occurrence.last_ns));
	finding->lost_ns += occurrence.lost_ns;
	is_new = !finding->count;
	finding->count += 1 + occurrence.repeats;
	if (!is_new && occurrence.lost_ns <= finding->worst_ns)
		return NULL;
	finding->worst_ns = occurrence.lost_ns;
	finding->time_ns = occurrence.time_ns;
	finding->tid = occurrence.tid;
	text_copy(finding->task, sizeof(finding->task), occurrence.task ? occurrence.task : "");
	return finding;
}

struct finding *findings_note_tlp(struct findings *findings, const struct finding_kind *kind,
				  const char *key, const struct traced_tlp *traced)
{
	struct finding *finding = findings_note(findings, kind, (struct occurrence){ .key = key });

	if (finding) {
		finding->has_time = false;
		finding_place(finding, tlp_requester(&traced->tlp), traced->entry, traced->ticks);
	}
	return finding;
}

void finding_place(struct finding *finding, uint16_t requester, uint64_t entry, uint64_t ticks)
{
	text_copy(finding->device, sizeof(finding->device), pci_id_text(requester).text);
	finding->has_entry = true;
	finding->entry = entry;
	finding->ticks = ticks;
}
