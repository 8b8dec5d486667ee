// SPDX-License-Identifier: MIT
#include "agent/node/plan/alias.h"

#include "agent/node/plan/terms.h"
#include "platform/fs/sysfs.h"

/* Files such as NAME.scale and NAME.unit only describe an alias. */
static bool may_be_alias(const char *name)
{
	return !strchr(name, '.');
}

bool pmu_has_alias(const char *pmu, const char *name)
{
	return may_be_alias(name) && sysfs_has(SYSFS_PMUS "/%s/events/%s", pmu, name);
}

void pmu_offer_aliases(const char *pmu, struct nearest *nearest)
{
	struct folder folder;
	const char *name;

	sysfs_folder(&folder, SYSFS_PMUS "/%s/events", pmu);
	while ((name = folder_next(&folder)))
		if (may_be_alias(name))
			nearest_offer(nearest, name);
	folder_close(&folder);
}

enum status event_apply_alias(struct event *event, const char *name)
{
	char text[EVENT_TEXT_SIZE] = "";
	struct event_syntax syntax = { .at = text };
	enum status status = STATUS_OK;
	struct event_spec alias = { 0 };

	if (sysfs_text(text, sizeof(text), SYSFS_PMUS "/%s/events/%s", event->pmu, name) ||
	    event_syntax_terms(&syntax, &alias) || *syntax.at)
		return fail("%s: cannot read %s/" SYSFS_PMUS "/%s/events/%s as a list of terms",
			    event->name, sysfs_root(), event->pmu, name);
	text_copy(event->alias, sizeof(event->alias), name);
	for (size_t i = 0; i < alias.term_count && !status; i++) {
		struct event_term *term = &alias.terms[i];

		/*
		 * Only a term with no value can be an alias, so one alias cannot lead to another.
		 */
		if (!term->value[0])
			text_copy(term->value, sizeof(term->value), "1");
		status = event_apply_term(event, term);
	}
	return status;
}
