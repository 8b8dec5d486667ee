/* SPDX-License-Identifier: MIT */
/* Files with no name, for what does not fit in memory. */
#ifndef AUXTAP_PLATFORM_FS_SCRATCH_FILE_H
#define AUXTAP_PLATFORM_FS_SCRATCH_FILE_H

/* $TMPDIR, or else /var/tmp, which is less often in RAM than /tmp, or else /tmp. */
const char *scratch_file_folder(void);
/* Returns a descriptor. The file goes when it is closed. */
int scratch_file_open(void);

#endif
