# SPDX-License-Identifier: MIT
# usage: awk -f embed.awk report.html
# Prints the page as two C strings, cut at "@data", with each "@include FILE" filled in.
# Indentation, empty lines and comments that have a line to themselves are left out.

function quote(text,    at, letter, quoted) {
	for (at = 1; at <= length(text); at++) {
		letter = substr(text, at, 1)
		# Two question marks could start a trigraph.
		quoted = quoted (index("\\\"?", letter) ? "\\" : "") letter
	}
	return quoted
}

function put(line) {
	sub(/^[ \t]+/, "", line)
	if (line !~ /^($|\/\/|\/\*.*\*\/$|<!--.*-->$)/)
		print "\t\"" quote(line) (line ~ /(id="data">|[{;,])$/ ? "" : "\\n") "\""
}

function include(name,    path, line, status) {
	path = FILENAME
	sub(/[^\/]*$/, name, path)
	while ((status = getline line <path) > 0)
		put(line)
	if (status < 0) {
		print FILENAME ": cannot read " path >"/dev/stderr"
		exit 1
	}
}

BEGIN { print "static const char page_opening[] =" }
$1 == "@include" { include($2); next }
$1 == "@data" { print ";\nstatic const char page_closing[] ="; next }
{ put($0) }
END { print ";" }
