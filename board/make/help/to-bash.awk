# SPDX-License-Identifier: MIT
# Prints the completion for bash. Where it offers no word, bash offers file names.

function print_command(c,    n, all, spellings) {
	print "\t" name[c] ")\n\t\tcase $previous in"
	for (n = 1; n <= options[c]; n++) {
		all = all long[c, n] " "
		spellings = (letter[c, n] ? letter[c, n] " | " : "") long[c, n]
		if (choices(c, n))
			print "\t\t" spellings ") words='" choices(c, n) "' ;;"
		else if (takes_word(c, n) && !takes_path(c, n))
			print "\t\t" spellings ") compopt +o default 2>/dev/null ;;"
	}
	print "\t\t*) [[ $current != -* ]] || words='" all "--help' ;;\n\t\tesac ;;"
}

END {
	for (c = 1; c <= commands; c++)
		names = names name[c] " "
	print "# bash completion for auxtap " version " on " board ", generated from its --help.\n"
	print "_auxtap()\n{"
	print "\tlocal current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words="
	print "\t[[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" != *' -- '* ]] || return 0"
	print "\t((COMP_CWORD > 1)) || words='" names "--help --version'"
	print "\t((COMP_CWORD == 1)) || case ${COMP_WORDS[1]} in"
	for (c = 1; c <= commands; c++)
		print_command(c)
	print "\tesac\n\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
	print "complete -o default -F _auxtap auxtap"
}
