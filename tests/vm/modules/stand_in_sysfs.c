// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/device.h>
#include <linux/slab.h>

#include "stand_in.h"

#define MAX_FOLDERS 16

/* The PMU's own folder is a device, whose files are shown through another type than the rest. */
struct text_file {
	union {
		struct attribute attr;
		struct device_attribute of_device;
		struct kobj_attribute of_folder;
	};
	const char *text;
};

static ssize_t show_of_device(struct device *device, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", container_of(attr, struct text_file, of_device)->text);
}

static ssize_t show_of_folder(struct kobject *folder, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", container_of(attr, struct text_file, of_folder)->text);
}

static struct kobject *folder_in(struct kobject *parent, const char *name)
{
	static struct kobject *folders[MAX_FOLDERS];

	for (int i = 0; i < MAX_FOLDERS; i++) {
		if (!folders[i])
			return folders[i] = kobject_create_and_add(name, parent);
		if (folders[i]->parent == parent && !strcmp(kobject_name(folders[i]), name))
			return folders[i];
	}
	return NULL;
}

static int add_text(struct kobject *top, const struct sysfs_text *given)
{
	struct text_file *file = kzalloc(sizeof(*file), GFP_KERNEL);
	char *path = kstrdup(given->path, GFP_KERNEL);
	struct kobject *folder = top;

	while (path && folder && strchr(path, '/'))
		folder = folder_in(folder, strsep(&path, "/"));
	if (!file || !path || !folder)
		return -ENOMEM;
	file->attr = (struct attribute){ .name = path, .mode = 0444 };
	file->text = given->text;
	if (folder == top)
		file->of_device.show = show_of_device;
	else
		file->of_folder.show = show_of_folder;
	return sysfs_create_file(folder, &file->attr);
}

int add_sysfs_texts(struct kobject *top, const struct sysfs_text *files)
{
	int error = 0;

	for (; files->path && !error; files++)
		error = add_text(top, files);
	return error;
}
