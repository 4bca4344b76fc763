#compdef gemmwatch
# Commands and options come from the program's own --help.
local program=$words[1] command
local -a commands next
commands=(${(f)"$($program --help | sed -n 's/^  \([a-z][a-z-]*\( [a-z-]\{1,\}\)\{0,1\}\)   */\1:/p')"})

if ((CURRENT == 2)); then
    next=(${(u)commands/#(#b)([a-z-]##) */$match[1]})
    _describe command next
    return
fi
if ((CURRENT == 3)) && [[ $PREFIX != -* ]]; then
    next=(${${(M)commands:#$words[2] *}#* })
    (($#next)) && { _describe command next; return }
fi
for command in "$words[2] $words[3]" $words[2]; do
    [[ -n ${(M)commands:#$command:*} ]] || continue
    if [[ $PREFIX == -* && $PREFIX != *=* ]]; then
        next=(${(f)"$($program $=command --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\)[^ ]* */\2:/p')"})
        _describe option next
    else
        compset -P '-*='
        _files
    fi
    return
done
