# Commands and options come from the program's own --help.
function __gemmwatch_next
    set -l words (commandline -opc)
    set -l commands (gemmwatch --help | string replace -rf '^  ([a-z][a-z-]*( [a-z-]+)?)  +' '$1\t')
    if test (count $words) = 1
        string replace -r '^([a-z-]+) .*' '$1' $commands
    else if string match -q -- '-*' (commandline -ct)
        for command in "$words[2..3]" $words[2]
            if contains -- $command (string replace -r '\t.*' '' $commands)
                gemmwatch (string split ' ' $command) --help |
                    string replace -rf '^  (?:-., )?(--[a-z-]+)\S* +' '$1\t'
                return
            end
        end
    else if test (count $words) = 2
        string replace -rf -- '^'(string escape --style=regex -- $words[2])' ' '' $commands
    else
        return 1
    end
end

complete -c gemmwatch -n 'count (__gemmwatch_next) >/dev/null' -f -a '(__gemmwatch_next)'
