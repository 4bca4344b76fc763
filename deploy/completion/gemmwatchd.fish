# Commands and options come from the program's own --help.
function __gemmwatchd_next
    set -l words (commandline -opc)
    set -l commands (gemmwatchd --help | string replace -rf '^  ([a-z][a-z-]*)  +' '$1\t')
    if string match -q -- '-*' (commandline -ct)
        contains -- "$words[2]" (string replace -r '\t.*' '' $commands); or set words
        gemmwatchd $words[2] --help | string replace -rf '^  (?:-., )?(--[a-z-]+)\S* +' '$1\t'
    else if test (count $words) = 1
        printf '%s\n' $commands
    end
end

complete -c gemmwatchd -n 'count (__gemmwatchd_next) >/dev/null' -f -a '(__gemmwatchd_next)'
