/* SPDX-License-Identifier: MIT */
/* A devpath is a device's folder in sysfs, named by a path with no links in it. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_DEVPATH_H
#define AUXTAP_AGENT_NODE_DEVICE_DEVPATH_H

#include "platform/fs/folder.h"

#define DEVPATH_NAME_SIZE 64

const char *devpath_name(const char *devpath);
/* Whether the folder is a device, and no mere group of attributes or children. */
bool devpath_is_device(const char *devpath);
bool devpath_has(const char *devpath, const char *file);
/* The name that a link such as "subsystem" or "driver" points to, or an empty one. */
bool devpath_link(const char *devpath, const char *link, char name[DEVPATH_NAME_SIZE]);
bool devpath_is(const char *devpath, const char *subsystem);
/* The devpath that a link points to. */
bool devpath_follow(const char *devpath, const char *link, char target[PATH_MAX]);
bool devpath_text(const char *devpath, const char *file, char *text, size_t text_size);
/* A number in one of its files, or 0. */
uint32_t devpath_number(const char *devpath, const char *file);
/* Cuts devpath to the next device above it. Returns false if there is none. */
bool devpath_to_parent(char *devpath);

/* Returns whether to go on below this devpath. */
typedef bool devpath_visitor(const char *devpath, void *context);

/* Visits the devices below a devpath, which is as it was afterwards. */
void devpath_walk(char devpath[PATH_MAX], devpath_visitor *visit, void *context);

#endif
