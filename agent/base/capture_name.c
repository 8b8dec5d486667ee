// SPDX-License-Identifier: MIT
#include "agent/base/capture_name.h"

#include "agent/base/message.h"
#include "proto/base/text.h"

void capture_name_notice(const char *path)
{
	if (!ends_with(path, "perf.data"))
		return;
	say("%s will be an auxtap capture, not a perf.data file, and perf cannot read it", path);
	hint("name it NAME.axt; auxtap export NAME.axt --to perf -o perf.data then makes one");
}
