// SPDX-License-Identifier: MIT
#include "agent/desk/symbols/map_records.h"

#include <stdio.h>

#include "agent/desk/symbols/symbols.h"
#include "platform/fs/file.h"
#include "proto/base/text.h"
#include "proto/perf/perf_file.h"

#define SHORTEST_ID_BYTES 8

struct listed_id {
	uint64_t key;
	const char *path;
	struct build_id id;
};

const char *take_last_text(const struct cursor *cursor)
{
	return !cursor->overrun && cursor->left && memchr(cursor->at, '\0', cursor->left)
		       ? (const char *)cursor->at
		       : NULL;
}

/* The key that the path has, or would get. */
static uint64_t listed_key(const struct naming *naming, const char *path)
{
	uint64_t key = key_of_text(path);
	const struct listed_id *row;

	while ((row = keyed_rows_find(&naming->listed_ids, key)) && strcmp(row->path, path) != 0)
		key++;
	return key;
}

static struct build_id listed_id_of(const struct naming *naming, const char *path)
{
	const struct listed_id *row =
		keyed_rows_find(&naming->listed_ids, listed_key(naming, path));

	return row ? row->id : (struct build_id){ 0 };
}

static void take_listed_id(struct naming *naming, const struct perf_record *entry)
{
	struct cursor body = cursor_over(entry->body);
	struct build_id id = { .size = PERF_BUILD_ID_BYTES };
	struct listed_id *row;
	struct span bytes;
	const char *path;
	uint8_t size;

	take_u32(&body); /* The pid. */
	bytes = take_span(&body, PERF_BUILD_ID_BYTES);
	size = (uint8_t)take_u32(&body);
	path = take_last_text(&body);
	if (!path)
		return;
	if (entry->misc & PERF_RECORD_MISC_BUILD_ID_SIZE)
		id.size = MIN(size, id.size);
	else /* Older versions of perf pad a short id with zeros. */
		while (id.size > SHORTEST_ID_BYTES && !load_le32(bytes.data + id.size - 4))
			id.size -= 4;
	memcpy(id.bytes, bytes.data, id.size);
	/* perf lists the kernel by the path of its vmlinux, if it has found one. */
	if ((entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	    (!strcmp(path, KERNEL_IMAGE) || starts_with(path_name(path), "vmlinux")))
		naming->kernel->binary.id = id;
	row = keyed_rows_get(&naming->listed_ids, listed_key(naming, path));
	if (!row)
		return;
	/* Two builds under one path leave it open which of them a map is. */
	row->id = !row->path || !memcmp(&row->id, &id, sizeof(id)) ? id : (struct build_id){ 0 };
	row->path = path;
}

bool map_records_start(struct naming *naming)
{
	struct cursor entries = cursor_over(description_find(
		&naming->search.capture->description, SECTION_PERF_FEATURE, PERF_FEATURE_BUILD_ID));
	struct perf_record entry;

	naming->listed_ids = KEYED_ROWS(struct listed_id, MOST_BINARIES);
	while (perf_record_take(&entries, &entry))
		take_listed_id(naming, &entry);
	return !naming->listed_ids.out_of_memory;
}

/* perf names a module by its file. "/lib/nf-nat.ko.xz" becomes "[nf_nat]", as in kallsyms. */
static const char *module_name(const char *path, char name[MODULE_NAME_SIZE])
{
	const char *file = path_name(path);

	if (path[0] != '/')
		return path;
	snprintf(name, MODULE_NAME_SIZE, "[%.*s]", (int)strcspn(file, "."), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static struct image *kernel_image_of(struct naming *naming, const struct image_key *key,
				     struct code_map *map)
{
	struct image_search *search = &naming->search;
	char name[MODULE_NAME_SIZE];

	if (!starts_with(key->path, KERNEL_IMAGE)) {
		map->offset = 0;
		return image_set_get(&naming->images,
				     &(struct image_key){ .kind = IMAGE_MODULE,
							  .path = module_name(key->path, name) });
	}
	/* The name ends with that of a symbol, and the offset is that symbol's address. */
	if (text_copy(search->landmark, sizeof(search->landmark), key->path + strlen(KERNEL_IMAGE)))
		search->landmark_address = map->offset;
	if (key->id.size)
		naming->kernel->binary.id = key->id;
	return naming->kernel;
}

static bool is_anonymous(const struct image_key *key)
{
	static const char *const starts[] = { "//anon",	 "/dev/zero", "/anon_hugepage", "/SYSV",
					      "/memfd:", "[anon",     "[heap]",		"[stack" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(key->path, starts[i]))
			return !key->id.size;
	return false;
}

/* A 32-bit process on a 64-bit kernel has another vDSO than the recorder's. */
static struct image *vdso_of(struct naming *naming, const struct code_map *map)
{
	struct span own = description_find(&naming->search.capture->description, SECTION_VDSO, 0);
	bool is_wide = map->start > UINT32_MAX;
	struct image_key key = { IMAGE_FILE, VDSO_NAME, listed_id_of(naming, VDSO_NAME), 0 };

	if (elf_word_bytes(own) == (is_wide ? sizeof(uint64_t) : sizeof(uint32_t)))
		key.kind = IMAGE_VDSO;
	else if (own.bytes || !key.id.size ||
		 (!is_wide && strstr(naming->search.capture->identity.arch, "64")))
		key = (struct image_key){ .path = VDSO_NAME };
	return image_set_get(&naming->images, &key);
}

static struct image *jit_image_of(struct naming *naming, uint32_t pid)
{
	const struct process *process = address_spaces_find(&naming->spaces, pid);
	char path[sizeof("/tmp/perf-4294967295.map")];

	snprintf(path, sizeof(path), "/tmp/perf-%u.map", pid);
	return image_set_get(&naming->images,
			     &(struct image_key){ .kind = IMAGE_JIT,
						  .path = path,
						  .stamp = process ? process->born_ns : 0 });
}

static struct image *user_image_of(struct naming *naming, uint32_t pid, struct image_key *key,
				   struct code_map *map)
{
	struct image *image;

	if (is_anonymous(key)) {
		map->offset = map->start;
		return jit_image_of(naming, pid);
	}
	if (!strcmp(key->path, VDSO_NAME)) {
		map->offset = 0;
		return vdso_of(naming, map);
	}
	key->kind = key->path[0] == '/' ? IMAGE_FILE : IMAGE_NONE;
	if (!key->id.size)
		key->id = listed_id_of(naming, key->path);
	if (key->id.size)
		key->stamp = 0;
	image = image_set_get(&naming->images, key);
	if (image && map->end - map->start > image->widest_map.bytes)
		image->widest_map = (struct code_range){ map->offset, map->end - map->start };
	return image;
}

static void take_map(struct naming *naming, const struct perf_record *record)
{
	uint16_t mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct cursor body = cursor_over(record->body);
	uint32_t pid = (uint32_t)take_u64(&body);
	struct image_key key = { 0 };
	struct code_map map = { .start = take_u64(&body) };
	uint64_t bytes = take_u64(&body);

	map.end = map.start + MIN(bytes, UINT64_MAX - map.start);
	map.offset = take_u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		take_u64(&body); /* The device. */
		key.stamp = take_u64(&body);
		take_span(&body, 2 * sizeof(uint64_t)); /* A generation, protection and flags. */
		if (!perf_map_build_id(record, &key.id))
			key.id = (struct build_id){ 0 };
		if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			key.stamp = 0;
	}
	key.path = take_last_text(&body);
	if (!key.path)
		return;
	if (mode == PERF_RECORD_MISC_KERNEL) {
		map.image = kernel_image_of(naming, &key, &map);
		address_spaces_map(&naming->spaces, KERNEL_PID, map);
	} else if (mode == PERF_RECORD_MISC_USER && pid != KERNEL_PID) {
		if (!(record->misc & PERF_RECORD_MISC_MMAP_DATA))
			map.image = user_image_of(naming, pid, &key, &map);
		address_spaces_map(&naming->spaces, pid, map);
	}
}

static void take_kernel_symbol(struct naming *naming, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);
	struct made_code code = perf_made_code_take(&body);
	struct code_map map = { .start = code.start, .end = code.start + code.bytes };
	struct image_key key = { .kind = IMAGE_KERNEL_CODE, .path = take_last_text(&body) };

	if (key.path && !(code.flags & PERF_KSYMBOL_UNREGISTER))
		map.image = image_set_get(&naming->images, &key);
	address_spaces_map(&naming->spaces, KERNEL_PID, map);
}

static void take_task(struct naming *naming, const struct perf_record *record)
{
	struct task_change change;

	if (!perf_task_change_read(record->body, &change) || change.pid == KERNEL_PID)
		return;
	if (record->type == PERF_RECORD_EXIT)
		address_spaces_end_thread(&naming->spaces, change.pid);
	else if (change.tid != change.pid)
		address_spaces_start_thread(&naming->spaces, change.pid);
	/* That flag marks a process that ran before the capture. Its own maps follow. */
	else if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC) && change.parent_pid != KERNEL_PID)
		address_spaces_fork(&naming->spaces, change.pid, change.parent_pid, change.time_ns);
}

void map_records_take(struct naming *naming, const struct perf_record *record)
{
	struct cursor body = cursor_over(record->body);

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_map(naming, record);
		break;
	case PERF_RECORD_KSYMBOL:
		take_kernel_symbol(naming, record);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_task(naming, record);
		break;
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			address_spaces_exec(&naming->spaces, take_u32(&body));
		break;
	default:
		break;
	}
}
