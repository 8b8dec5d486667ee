// SPDX-License-Identifier: MIT
#include "agent/desk/report/page/page.h"

#include "page_text.h" /* Made from report.html by embed.awk. */

void page_write_opening(struct writer *out)
{
	write_string(out, page_opening);
}

void page_write_closing(struct writer *out)
{
	write_string(out, page_closing);
}
