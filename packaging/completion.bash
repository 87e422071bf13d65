# shellcheck shell=bash
# Bash completion for siftcu. The commands, options and choices come from its --help; the rest are files.

_siftcu() {
    local current=$2 previous=$3 help commands words='' word
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("${1/#\~/$HOME}" --help 2>/dev/null) || return
    commands=$(sed -En 's/^  siftcu ([a-z]+).*/\1/p' <<<"$help" | sort -u)

    if [[ $previous =~ ^--?[a-z-]+$ ]] && grep -qE -- "^  (-.*, )?$previous [^ ]" <<<"$help"; then
        words=$(sed -En "s/^  $previous ([a-z|]+)( .*)?$/\1/p" <<<"$help" | tr '|' ' ')
    elif [[ $current == -* ]]; then
        words=$(grep -oE -- '--[a-z][a-z-]*' <<<"$help" | sort -u)
    else
        for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
            grep -qxF -- "$word" <<<"$commands" && return
        done
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _siftcu siftcu
