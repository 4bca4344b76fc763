#compdef gemmwatchd
# Commands and options come from the program's own --help.
local program=$words[1] command
local -a commands options_here
commands=(${(f)"$($program --help | sed -n 's/^  \([a-z][a-z-]*\)   */\1:/p')"})
[[ -n ${(M)commands:#$words[2]:*} ]] && command=$words[2]

if [[ $PREFIX == -* && $PREFIX != *=* ]]; then
    options_here=(${(f)"$($program $command --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\)[^ ]* */\2:/p')"})
    _describe option options_here
elif ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command commands
else
    compset -P '-*='
    _files
fi
