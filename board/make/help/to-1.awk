# SPDX-License-Identifier: MIT
# Prints the man page.

function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return "\\&" text
}

function sentence(text) {
	return roff(toupper(substr(text, 1, 1)) substr(text, 2) ".")
}

function print_lines(text,    lines, count, i) {
	count = split(text, lines, "\n")
	for (i = 1; i < count; i++)
		print ".HP 4\n" roff(lines[i])
}

function print_command(c,    n) {
	print ".SH \"AUXTAP " toupper(name[c]) "\"\n" sentence(summary[c])
	print_lines(usage[c])
	for (n = 1; n <= options[c]; n++) {
		if (heading[c, n] != heading[c, n - 1])
			print ".SS \"" heading[c, n] "\""
		printf ".TP\n\\fB%s\\fR", roff((letter[c, n] ? letter[c, n] ", " : "") long[c, n])
		print (takes_word(c, n) ? " " : "") "\\fI" roff(value[c, n]) "\\fR\n" roff(help[c, n])
	}
	print ".SS Examples"
	print_lines(examples[c])
}

END {
	print ".TH AUXTAP 1 " date " \"auxtap " version " for " board "\"\n.nh\n.ad l"
	print ".SH NAME\nauxtap \\- record hardware traces where perf does not fit\n.SH SYNOPSIS"
	print_lines(usage[0])
	print ".SH DESCRIPTION\n" roff(summary[0]) "\nThe build for " board " has these commands:"
	for (c = 1; c <= commands; c++)
		print ".TP 10\n.B " name[c] "\n" roff(summary[c])
	for (c = 1; c <= commands; c++)
		print_command(c)
	print ".SH \"EXIT STATUS\"\n" roff(exit_status)
	print ".SH \"SEE ALSO\"\nThe manual, with recipes, is installed with this page. It starts at"
	print ".I share/doc/auxtap/README.md\nunder the same prefix, such as\n.IR /usr ."
	print ".PP\n.BR perf (1),\n.BR perf_event_open (2)"
}
