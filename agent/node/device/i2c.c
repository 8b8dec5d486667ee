// SPDX-License-Identifier: MIT
#include "agent/node/device/i2c.h"

#include "agent/node/device/devpath.h"
#include "platform/fs/sysfs.h"

#define SYSFS_I2C "bus/i2c/devices"

struct entry {
	const char *id;
	char name[DEVPATH_NAME_SIZE], driver[DEVPATH_NAME_SIZE];
};

static void put_entry(struct packer *packer, const void *context)
{
	const struct entry *entry = context;

	put_text(packer, entry->id);
	put_text(packer, entry->name);
	put_text(packer, entry->driver);
}

void describe_i2c(struct description *description)
{
	struct folder folder;
	char path[PATH_MAX];
	struct entry entry;

	sysfs_folder(&folder, SYSFS_I2C);
	while ((entry.id = folder_next(&folder))) {
		if (path_format(path, "%s/" SYSFS_I2C "/%s", sysfs_root(), entry.id) ||
		    sysfs_text(entry.name, sizeof(entry.name), SYSFS_I2C "/%s/name", entry.id))
			continue;
		devpath_link(path, "driver", entry.driver);
		description_pack(description, SECTION_I2C, 0, put_entry, &entry);
	}
	folder_close(&folder);
}
