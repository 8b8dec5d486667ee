/* SPDX-License-Identifier: MIT */
/* A node is a device's folder in sysfs, named by a path with no links in it. */
#ifndef AUXTAP_AGENT_NODE_DEVICE_SYSFS_DEVICE_H
#define AUXTAP_AGENT_NODE_DEVICE_SYSFS_DEVICE_H

#include "platform/fs/folder.h"

#define NODE_NAME_SIZE 64

const char *node_name(const char *node);
/* Whether the folder is a device, and no mere group of attributes or children. */
bool node_is_device(const char *node);
bool node_has(const char *node, const char *file);
/* The name that a link such as "subsystem" or "driver" points to, or an empty one. */
bool node_link(const char *node, const char *link, char name[NODE_NAME_SIZE]);
bool node_is(const char *node, const char *subsystem);
/* The node that a link points to. */
bool node_follow(const char *node, const char *link, char target[PATH_MAX]);
/* A number in one of its files, or 0. */
uint32_t node_number(const char *node, const char *file);
/* Cuts node to the next device above it. Returns false if there is none. */
bool node_to_parent(char *node);

/* Returns whether to go on below this node. */
typedef bool node_visitor(const char *node, void *context);

/* Visits the devices below a node, which is as it was afterwards. */
void node_walk(char node[PATH_MAX], node_visitor *visit, void *context);

#endif
