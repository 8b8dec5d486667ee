# SPDX-License-Identifier: MIT
# Prints the completion for zsh.

function escaped(text) {
	gsub(/\[|\]|:|\\/, "\\\\&", text)
	gsub(/'/, "'\"'\"'", text)
	return text
}

function print_option(c, n, spelling,    action) {
	action = choices(c, n) ? "(" choices(c, n) ")" : takes_path(c, n) ? "_files" : " "
	printf "\t\t'*%s[%s]%s' \\\n", spelling, escaped(help[c, n]),
	       takes_word(c, n) ? ":" escaped(value[c, n]) ":" action : ""
}

END {
	print "#compdef auxtap\n# For auxtap " version " on " board ", generated from its --help.\n"
	print "if ((CURRENT == 2)); then\n\tlocal -a subcommands=("
	for (c = 1; c <= commands; c++)
		print "\t\t'" name[c] ":" escaped(summary[c]) "'"
	print "\t)\n\t_describe command subcommands\n\treturn\nfi"
	print "shift words\n((CURRENT--))\ncase $words[1] in"
	for (c = 1; c <= commands; c++) {
		print name[c] ")\n\t_arguments -S \\"
		for (n = 1; n <= options[c]; n++) {
			if (letter[c, n])
				print_option(c, n, letter[c, n])
			print_option(c, n, long[c, n])
		}
		print "\t\t--help '*:file:_files' ;;"
	}
	print "esac"
}
